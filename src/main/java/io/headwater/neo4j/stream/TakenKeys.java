package io.headwater.neo4j.stream;

import io.headwater.model.Change;
import io.headwater.model.Identity;
import io.headwater.model.Operation;
import io.headwater.neo4j.value.Neo4jEvent;
import io.headwater.neo4j.value.Neo4jRow;
import io.headwater.record.key.KeyParts;
import org.jspecify.annotations.Nullable;

/**
 * The unique business keys that entities took in the present transaction. Neo4j reports a transaction's changes in any
 * order, so a key's new holder may come before the old one leaves it, and that delete must not erase the newcomer.
 */
final class TakenKeys {
    private final DigestSet taken = new DigestSet();

    void nextTransaction() {
        taken.clear();
    }

    /**
     * The change without the delete of a key that another entity has since taken; null if nothing else is left of it.
     */
    @Nullable
    Change settle(Neo4jEventReader eventReader, Neo4jEvent event, Change change) {
        Neo4jRow is = change.after() instanceof Neo4jRow row ? row : null;
        if (eventReader.keyPaths().isEmpty() || (is == null && change.operation() != Operation.DELETE)) {
            return change;
        }
        Neo4jRow was = eventReader.selection().row(event.before());
        String left = was == null ? null : key(eventReader, was);
        String took = is == null ? null : key(eventReader, is);
        if (took != null && !took.equals(left)) {
            taken.add(took);
        }
        if (left == null || left.equals(took) || !taken.contains(left)) {
            return change;
        }
        return is == null ? null : is.arrives(eventReader.table(), Operation.CREATE, change.origin(), change.bytes());
    }

    private static String key(Neo4jEventReader eventReader, Neo4jRow row) {
        StringBuilder text = new StringBuilder(eventReader.table().name());
        KeyParts.of(eventReader.keyPaths(), row, Identity.of(row.entity().id()))
                .forEach(part -> text.append(part == null ? "\0" : "\0" + part.length() + ":" + part));
        return text.toString();
    }
}
