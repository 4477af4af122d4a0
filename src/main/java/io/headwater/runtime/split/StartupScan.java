package io.headwater.runtime.split;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.SnapshotRequest;
import io.headwater.model.Table;
import io.headwater.offset.OffsetFormat;
import io.headwater.offset.SplitOffset;
import io.headwater.offset.StoredOffsets;
import io.headwater.record.Status;
import io.headwater.record.outbox.OutboxConfig;
import io.headwater.runtime.SchemaLoader;
import io.headwater.runtime.emit.RecordEmitter;
import io.headwater.spi.Database;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tables that a task finds at its start, and the connector's known splits if this task is to store them. */
record StartupScan(List<Table> tables, @Nullable SplitOffset knownSplits) {
    private static final Logger LOG = LoggerFactory.getLogger(StartupScan.class);

    /** Blocks. */
    static StartupScan take(
            Database database,
            SchemaLoader schemas,
            StoredOffsets offsets,
            @Nullable List<String> knownSplitIds,
            long beganMillis) {
        List<Table> tables = database.tables();
        schemas.expect(tables);
        return new StartupScan(
                tables,
                knownSplitIds == null
                        ? null
                        : SplitOffset.ofKnownSplits(knownSplitIds, offsets.firstStartMillis(beganMillis)));
    }

    /** Stores the known splits, and reports settings that match no table. */
    void report(HeadwaterConfig settings, RecordEmitter emitter) {
        if (knownSplits != null) {
            emitter.store(
                    status("tables", "Tables followed: " + tables.size() + "."),
                    Map.of(StoredOffsets.SPLIT, StoredOffsets.NO_SPLIT),
                    OffsetFormat.write(knownSplits));
        }
        if (tables.isEmpty()) {
            emitter.warn(status(
                    "no-tables",
                    "The settings match no table yet. Tables are picked up as they appear; if you expected"
                            + " some now, check the include and exclude lists, whose names are case-sensitive."));
        }
        for (String glob : new OutboxConfig(settings).unmatched(tables)) {
            emitter.warn(status(
                    "no-outbox",
                    "The entry " + glob + " of outbox.tables matches no captured table yet. If the table exists, add it"
                            + " to those that the connector includes."));
        }
        for (SnapshotRequest request : settings.snapshotRequests()) {
            if (tables.stream().noneMatch(request::matches)) {
                LOG.warn(
                        "{}: the entry {} of {} names no captured table",
                        settings.connectorName(),
                        request,
                        HeadwaterConfig.SNAPSHOT_AGAIN);
            }
        }
    }

    private static Status status(String kind, String message) {
        return new Status(kind, StoredOffsets.NO_SPLIT, null, message, null, null);
    }
}
