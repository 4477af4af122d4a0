package io.headwater.spi.layout;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.config.ConfigProblem;
import io.headwater.model.Table;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The records of a peer, that is another connector for the same database, under one config. The engine applies the field rules and the size limit, adds the row
 * header and makes repairs, so a layout only says what a change looks like. Safe on any thread.
 */
public interface PeerLayout {
    /** Makes the writer of a table, whose topic is as {@link #topic} gave it. */
    PeerFormat format(Table table, String topic);

    /** Whether applying a topic by key gives its table. If not, the topic is a log, and is never reconciled. */
    boolean replays();

    /** Whether a tombstone ends each deleted row. If not, reconciliation takes the delete's own record for its end. */
    default boolean sendsTombstones() {
        return true;
    }

    /**
     * For the audit: finds the row in a record's value, or gives a null node for a delete. Null if the layout cannot be
     * audited.
     */
    default @Nullable UnaryOperator<JsonNode> rowReader() {
        return null;
    }

    /** The settings that choose among this layout's forms, with their values. A change to one needs new topics. */
    default Map<String, String> variant() {
        return Map.of();
    }

    /** A table's topic, given {@code topic.template} with the table's names as they are, which Kafka may refuse. */
    default String topic(Table table, String named) {
        return named.replaceAll("[^A-Za-z0-9._-]", "_");
    }

    /** The settings that this layout cannot honour, beside those that shape only Headwater's own. */
    default List<ConfigProblem> problems() {
        return List.of();
    }
}
