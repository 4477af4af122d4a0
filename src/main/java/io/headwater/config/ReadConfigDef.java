package io.headwater.config;

import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;

import org.apache.kafka.common.config.ConfigDef;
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
        group.choice(HeadwaterConfig.START_FROM, HeadwaterConfig.StartFrom.SNAPSHOT, HIGH, "Start from")
                .doc(
                        "Where to begin when no offset is stored. `snapshot` reads what exists and streams every change. The others only stream: from `now`, the `earliest` change kept, a `time` or a `position`.");
        group.text(HeadwaterConfig.START_TIME, "", LOW, "Start time")
                .valid(new ParsingValidator("a time, such as 2026-01-31T09:30:00Z", text -> {
                    if (!text.isEmpty()) {
                        Times.instant(text);
                    }
                }))
                .doc("The time for `start.from=time`. It is UTC unless it names a zone.");
        group.text(HeadwaterConfig.START_POSITION, "", LOW, "Start position")
                .doc(
                        "The position for `start.from=position`: the database's own token, or the stored offset of another connector.");
        group.choice(HeadwaterConfig.UPDATES, HeadwaterConfig.Updates.WHOLE, MEDIUM, "Updates")
                .doc("Whether an update carries the `whole` new row, only its `changes`, or `both`.");
        group.choice(
                        HeadwaterConfig.ON_IMAGE_MISSING,
                        HeadwaterConfig.OnImageMissing.SEND,
                        LOW,
                        "When an old row is missing")
                .doc(
                        "For an update or a delete whose old row the database did not keep. `send` sends it without, and `fail` stops the task.");
        group.text(HeadwaterConfig.OPERATIONS, "create,update,delete", MEDIUM, "Operations")
                .valid(new ParsingValidator("any of create, update, delete", HeadwaterConfig::parseOperations))
                .doc("Which changes to send. Snapshot rows are always sent.");
        group.choice(HeadwaterConfig.ON_DROP, HeadwaterConfig.OnDrop.DELETE, MEDIUM, "When a table is dropped")
                .doc(
                        "What a dropped or renamed table causes. `delete` sends a delete and a tombstone for each row, `truncate` sends one `op=t`, `announce` only tells the status topic, and `fail` stops the task.");
        group.choice(
                        HeadwaterConfig.ON_POSITION_LOST,
                        HeadwaterConfig.OnPositionLost.FAIL,
                        MEDIUM,
                        "When the position is lost")
                .doc(
                        "What happens when the database no longer has the stored position. `fail` stops the task. `snapshot` announces the gap, takes a new snapshot, and deletes the rows that it did not find.");
    }

    private static void defineSnapshot(ConfigGroup group) {
        group.text(HeadwaterConfig.SNAPSHOT_AGAIN, "", MEDIUM, "Snapshot again")
                .valid(new ParsingValidator("<table>:<tag>, separated by commas", SnapshotRequest::parse))
                .doc("Takes an incremental snapshot of a table while the stream goes on, once for each tag.");
        group.integer(HeadwaterConfig.SNAPSHOT_THREADS, 4, LOW, "Threads")
                .valid(Range.between(1, 64))
                .doc("How many chunks a task reads at a time.");
        group.integer(HeadwaterConfig.SNAPSHOT_CHUNK_ROWS, 4096, LOW, "Rows in a chunk")
                .valid(Range.between(1, 100_000))
                .doc("The most rows in a chunk. Large rows make it smaller.");
        group.integer(HeadwaterConfig.SNAPSHOT_RATE, 0, LOW, "Rate limit")
                .valid(Range.atLeast(0))
                .doc("The most snapshot rows that a task reads in a second, or 0 for no limit.");
    }

    private static void defineRunning(ConfigGroup group) {
        group.text(HeadwaterConfig.RETRY_TIMEOUT, "1h", MEDIUM, "Retry timeout")
                .valid(ParsingValidator.DURATION)
                .doc("How long an outage is retried before the task fails.");
        group.text(HeadwaterConfig.HEARTBEAT_INTERVAL, "30s", LOW, "Heartbeat interval")
                .valid(ParsingValidator.DURATION)
                .doc(
                        "How often a feed stores its position even if it has no row to send, through a record on the status topic.");
        group.text(HeadwaterConfig.POLL_INTERVAL, "1s", LOW, "Poll interval")
                .valid(ParsingValidator.DURATION)
                .doc(
                        "The longest pause between reads of an idle feed that cannot wait on the server (Cosmos DB, Neo4j).");
        group.text(HeadwaterConfig.DISCOVERY_INTERVAL, "30s", LOW, "Discovery interval")
                .valid(ParsingValidator.DURATION)
                .doc("How often the connector looks for new splits to assign to its tasks, such as a new container.");
        group.integer(HeadwaterConfig.QUEUE_MAX_BYTES, 16 << 20, LOW, "Queue size")
                .valid(Range.atLeast(1 << 16))
                .doc("About how many bytes a task reads ahead of Kafka. Its feeds and chunks share them.");
    }
}
