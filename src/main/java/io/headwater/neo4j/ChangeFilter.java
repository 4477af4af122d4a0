package io.headwater.neo4j;

import io.headwater.engine.source.Operation;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Which of a table's changes are sent. An empty part lets all through.
 *
 * @param changed an update must change one of these properties
 * @param metadata entries that the transaction's metadata must have
 */
record ChangeFilter(
        Set<Operation> operations,
        List<String> changed,
        List<String> users,
        List<String> authenticatedUsers,
        Map<String, Object> metadata) {

    boolean admits(Neo4jEvent.Transaction transaction) {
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

    boolean sendsEveryDelete() {
        return operations.contains(Operation.DELETE)
                && users.isEmpty()
                && authenticatedUsers.isEmpty()
                && metadata.isEmpty();
    }

    boolean admitsUpdate(Entity before, Entity after) {
        return operations.contains(Operation.UPDATE)
                && (changed.isEmpty()
                        || changed.stream()
                                .anyMatch(name -> !before.properties()
                                        .get(name)
                                        .equals(after.properties().get(name))));
    }
}
