package io.headwater.mongodb;

import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Filters;
import io.headwater.model.Table;
import io.headwater.mongodb.client.MongoConnection;
import java.util.List;

/**
 * Asks the server whether an excluded field exists, since it drops such fields before documents reach the connector.
 */
final class WithheldFields {
    private WithheldFields() {}

    static boolean exists(MongoConnection connection, Table table, List<String> path, int rows) {
        String dotted = String.join(".", path);
        return path.stream().noneMatch(step -> step.isEmpty() || step.startsWith("$") || step.contains("\0"))
                && connection.droppedPaths().stream().anyMatch(dropped -> (dotted + ".").startsWith(dropped + "."))
                && connection
                                .collection(table)
                                .aggregate(List.of(
                                        Aggregates.limit(rows),
                                        Aggregates.match(Filters.exists(dotted)),
                                        Aggregates.limit(1),
                                        Aggregates.count()))
                                .first()
                        != null;
    }
}
