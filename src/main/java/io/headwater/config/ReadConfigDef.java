package io.headwater.config;

import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;

/** Defines the settings that say what to read and how, which {@link HeadwaterConfig} reads. */
public final class ReadConfigDef {
    private ReadConfigDef() {}

    public static void define(ConfigDef definition) {
        defineFeed(new ConfigGroup(definition, "Feed"));
        defineSnapshot(new ConfigGroup(definition, "Snapshot"));
        defineRunning(new ConfigGroup(definition, "Running"));
    }

    private static void defineFeed(ConfigGroup group) {
        group.define(
                HeadwaterConfig.START_FROM,
                ConfigDef.Type.STRING,
                "snapshot",
                new EnumValidator<>(HeadwaterConfig.StartFrom.class),
                Importance.HIGH,
                "Start from",
                "Where to begin when no offset is stored. `snapshot` copies what exists and follows every change. The others only follow: from `now`, the `earliest` change kept, a `time` or a `position`.");
        group.define(
                HeadwaterConfig.START_TIME,
                ConfigDef.Type.STRING,
                "",
                new ParsingValidator("a time, such as 2026-01-31T09:30:00Z", text -> {
                    if (!text.isEmpty()) {
                        Times.instant(text);
                    }
                }),
                Importance.LOW,
                "Start time",
                "The time for `start.from=time`. It is UTC unless it names a zone.");
        group.define(
                HeadwaterConfig.START_POSITION,
                ConfigDef.Type.STRING,
                "",
                null,
                Importance.LOW,
                "Start position",
                "The position for `start.from=position`: the database's own token, or the stored offset of another connector.");
        group.define(
                HeadwaterConfig.UPDATES,
                ConfigDef.Type.STRING,
                "whole",
                new EnumValidator<>(HeadwaterConfig.Updates.class),
                Importance.MEDIUM,
                "Updates",
                "Whether an update carries the `whole` new row or only its `changes`.");
        group.define(
                HeadwaterConfig.OPERATIONS,
                ConfigDef.Type.STRING,
                "create,update,delete",
                new ParsingValidator("any of create, update, delete", HeadwaterConfig::parseOperations),
                Importance.MEDIUM,
                "Operations",
                "Which changes to send. Snapshot rows are always sent.");
        group.define(
                HeadwaterConfig.ON_DROP,
                ConfigDef.Type.STRING,
                "announce",
                new EnumValidator<>(HeadwaterConfig.OnDrop.class),
                Importance.MEDIUM,
                "When a table is dropped",
                "What a dropped or renamed table causes. `announce` tells the status topic, `truncate` also sends `op=t` to the table's topic, and `fail` stops the task.");
        group.define(
                HeadwaterConfig.ON_POSITION_LOST,
                ConfigDef.Type.STRING,
                "fail",
                new EnumValidator<>(HeadwaterConfig.OnPositionLost.class),
                Importance.MEDIUM,
                "When the position is lost",
                "What happens when the database no longer has the stored position. `fail` stops the task. `snapshot` announces the gap and copies again; deletes in the gap stay missing.");
    }

    private static void defineSnapshot(ConfigGroup group) {
        group.define(
                HeadwaterConfig.SNAPSHOT_AGAIN,
                ConfigDef.Type.STRING,
                "",
                new ParsingValidator("<table>:<tag>, separated by commas", SnapshotRequest::parse),
                Importance.MEDIUM,
                "Copy again",
                "Copies a table again while the stream goes on. Each tag is honoured once.");
        group.define(
                HeadwaterConfig.SNAPSHOT_THREADS,
                ConfigDef.Type.INT,
                4,
                Range.between(1, 64),
                Importance.LOW,
                "Threads",
                "How many chunks a task reads at a time.");
        group.define(
                HeadwaterConfig.SNAPSHOT_CHUNK_ROWS,
                ConfigDef.Type.INT,
                4096,
                Range.between(1, 100_000),
                Importance.LOW,
                "Rows in a chunk",
                "The most rows in a chunk. Large rows make it smaller.");
        group.define(
                HeadwaterConfig.SNAPSHOT_RATE,
                ConfigDef.Type.INT,
                0,
                Range.atLeast(0),
                Importance.LOW,
                "Rate limit",
                "The most rows that a task copies in a second, or 0 for no limit.");
    }

    private static void defineRunning(ConfigGroup group) {
        group.define(
                HeadwaterConfig.RETRY_TIMEOUT,
                ConfigDef.Type.STRING,
                "1h",
                ParsingValidator.DURATION,
                Importance.MEDIUM,
                "Retry timeout",
                "How long an outage is retried before the task fails.");
        group.define(
                HeadwaterConfig.HEARTBEAT_INTERVAL,
                ConfigDef.Type.STRING,
                "30s",
                ParsingValidator.DURATION,
                Importance.LOW,
                "Heartbeat interval",
                "How often a feed stores its position even if it has no row to send, through a record on the status topic.");
        group.define(
                HeadwaterConfig.POLL_INTERVAL,
                ConfigDef.Type.STRING,
                "1s",
                ParsingValidator.DURATION,
                Importance.LOW,
                "Poll interval",
                "The longest pause between reads of an idle feed that cannot wait on the server (Cosmos DB, Neo4j).");
        group.define(
                HeadwaterConfig.DISCOVERY_INTERVAL,
                ConfigDef.Type.STRING,
                "30s",
                ParsingValidator.DURATION,
                Importance.LOW,
                "Discovery interval",
                "How often the connector looks for new work to deal to its tasks, such as a new container.");
        group.define(
                HeadwaterConfig.QUEUE_MAX_BYTES,
                ConfigDef.Type.INT,
                16 << 20,
                Range.atLeast(1 << 16),
                Importance.LOW,
                "Queue size",
                "About how many bytes a task reads ahead of Kafka. Its feeds and chunks share them.");
    }
}
