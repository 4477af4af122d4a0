package io.headwater.neo4j.config;

import io.headwater.model.Operation;
import io.headwater.neo4j.value.Entity;
import io.headwater.neo4j.value.Neo4jEvent;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Which of a table's changes are sent. An empty part lets all through.
 *
 * @param changed an update must change one of these properties
 * @param metadata entries that the transaction's metadata must have
 */
public record ChangeFilter(
        Set<Operation> operations,
        List<String> changed,
        List<String> users,
        List<String> authenticatedUsers,
        Map<String, Object> metadata) {

    public boolean admits(Neo4jEvent.Transaction transaction) {
        if ((!users.isEmpty() && !users.contains(transaction.user()))
                || (!authenticatedUsers.isEmpty() && !authenticatedUsers.contains(transaction.authenticatedUser()))) {
            return false;
        }
        for (Map.Entry<String, Object> wanted : metadata.entrySet()) {
            if (transaction.metadata().isNull()
                    || !Selection.same(wanted.getValue(), transaction.metadata().get(wanted.getKey()))) {
                return false;
            }
        }
        return true;
    }

    public boolean sendsEveryDelete() {
        return operations.contains(Operation.DELETE)
                && users.isEmpty()
                && authenticatedUsers.isEmpty()
                && metadata.isEmpty();
    }

    public boolean admitsUpdate(Entity before, Entity after) {
        return operations.contains(Operation.UPDATE)
                && (changed.isEmpty() || changed.stream().anyMatch(name -> before.differsIn(name, after)));
    }
}
