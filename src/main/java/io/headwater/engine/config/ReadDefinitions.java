package io.headwater.engine.config;

import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;

/** Defines the settings that say what to read and how, which {@link Settings} reads. */
final class ReadDefinitions {
    private ReadDefinitions() {}

    static void define(ConfigDef definition) {
        defineFeed(new Group(definition, "Feed"));
        defineSnapshot(new Group(definition, "Snapshot"));
        defineRunning(new Group(definition, "Running"));
    }

    private static void defineFeed(Group group) {
        group.define(
                Settings.START_FROM,
                ConfigDef.Type.STRING,
                "snapshot",
                new Choice<>(Settings.StartFrom.class),
                Importance.HIGH,
                "Start from",
                "Where to begin when no offset is stored. `snapshot` copies what exists and follows every change. The others only follow: from `now`, the `earliest` change kept, a `time` or a `position`.");
        group.define(
                Settings.START_TIME,
                ConfigDef.Type.STRING,
                "",
                new Parsed("a time, such as 2026-01-31T09:30:00Z", text -> {
                    if (!text.isEmpty()) {
                        Times.instant(text);
                    }
                }),
                Importance.LOW,
                "Start time",
                "The time for `start.from=time`. It is UTC unless it names a zone.");
        group.define(
                Settings.START_POSITION,
                ConfigDef.Type.STRING,
                "",
                null,
                Importance.LOW,
                "Start position",
                "The position for `start.from=position`: the database's own token, or the stored offset of another connector.");
        group.define(
                Settings.UPDATES,
                ConfigDef.Type.STRING,
                "whole",
                new Choice<>(Settings.Updates.class),
                Importance.MEDIUM,
                "Updates",
                "Whether an update carries the `whole` new row or only its `changes`.");
        group.define(
                Settings.OPERATIONS,
                ConfigDef.Type.STRING,
                "create,update,delete",
                new Parsed("any of create, update, delete", Settings::parseOperations),
                Importance.MEDIUM,
                "Operations",
                "Which changes to send. Snapshot rows are always sent.");
        group.define(
                Settings.ON_DROP,
                ConfigDef.Type.STRING,
                "announce",
                new Choice<>(Settings.OnDrop.class),
                Importance.MEDIUM,
                "When a table is dropped",
                "What a dropped or renamed table causes. `announce` tells the status topic, `truncate` also sends `op=t` to the table's topic, and `fail` stops the task.");
        group.define(
                Settings.ON_POSITION_LOST,
                ConfigDef.Type.STRING,
                "fail",
                new Choice<>(Settings.OnPositionLost.class),
                Importance.MEDIUM,
                "When the position is lost",
                "What happens when the database no longer has the stored position. `fail` stops the task. `snapshot` announces the gap and copies again; deletes in the gap stay missing.");
    }

    private static void defineSnapshot(Group group) {
        group.define(
                Settings.SNAPSHOT_AGAIN,
                ConfigDef.Type.STRING,
                "",
                new Parsed("<table>:<tag>, separated by commas", CopyRequest::parse),
                Importance.MEDIUM,
                "Copy again",
                "Copies a table again while the stream goes on. Each tag is honoured once.");
        group.define(
                Settings.SNAPSHOT_THREADS,
                ConfigDef.Type.INT,
                4,
                Range.between(1, 64),
                Importance.LOW,
                "Threads",
                "How many chunks a task reads at a time.");
        group.define(
                Settings.SNAPSHOT_CHUNK_ROWS,
                ConfigDef.Type.INT,
                4096,
                Range.between(1, 100_000),
                Importance.LOW,
                "Rows in a chunk",
                "The most rows in a chunk. Large rows make it smaller.");
        group.define(
                Settings.SNAPSHOT_RATE,
                ConfigDef.Type.INT,
                0,
                Range.atLeast(0),
                Importance.LOW,
                "Rate limit",
                "The most rows that a task copies in a second, or 0 for no limit.");
    }

    private static void defineRunning(Group group) {
        group.define(
                Settings.RETRY_TIMEOUT,
                ConfigDef.Type.STRING,
                "1h",
                Parsed.DURATION,
                Importance.MEDIUM,
                "Retry timeout",
                "How long an outage is retried before the task fails.");
        group.define(
                Settings.HEARTBEAT_INTERVAL,
                ConfigDef.Type.STRING,
                "30s",
                Parsed.DURATION,
                Importance.LOW,
                "Heartbeat interval",
                "How often a feed stores its position even if it has no row to send, through a record on the status topic.");
        group.define(
                Settings.POLL_INTERVAL,
                ConfigDef.Type.STRING,
                "1s",
                Parsed.DURATION,
                Importance.LOW,
                "Poll interval",
                "The longest pause between reads of an idle feed that cannot wait on the server (Cosmos DB, Neo4j).");
        group.define(
                Settings.DISCOVERY_INTERVAL,
                ConfigDef.Type.STRING,
                "30s",
                Parsed.DURATION,
                Importance.LOW,
                "Discovery interval",
                "How often the connector looks for new work to deal to its tasks, such as a new container.");
        group.define(
                Settings.QUEUE_MAX_BYTES,
                ConfigDef.Type.INT,
                16 << 20,
                Range.atLeast(1 << 16),
                Importance.LOW,
                "Queue size",
                "About how many bytes a task reads ahead of Kafka. Its feeds and chunks share them.");
    }
}
