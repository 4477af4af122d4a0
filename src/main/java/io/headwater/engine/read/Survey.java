package io.headwater.engine.read;

import io.headwater.engine.config.CopyRequest;
import io.headwater.engine.config.Settings;
import io.headwater.engine.offset.SplitOffset;
import io.headwater.engine.offset.StoredOffsets;
import io.headwater.engine.record.Status;
import io.headwater.engine.source.Database;
import io.headwater.engine.source.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tables that a task finds at its start, and the connector's roster if this task is to store it. */
record Survey(List<Table> tables, @Nullable SplitOffset roster) {
    private static final Logger LOG = LoggerFactory.getLogger(Survey.class);

    /** Blocks. */
    static Survey take(
            Database database,
            Schemas schemas,
            StoredOffsets offsets,
            @Nullable List<String> roster,
            long beganMillis) {
        List<Table> tables = database.tables();
        schemas.expect(tables);
        return new Survey(
                tables, roster == null ? null : SplitOffset.ofRoster(roster, offsets.earliestBeginning(beganMillis)));
    }

    /** Sends the roster, and reports settings that match no table. */
    void report(Settings settings, Emitter emitter) {
        if (roster != null) {
            emitter.storeRoster(
                    status("tables", "Tables followed: " + roster.successors().size() + "."), roster);
        }
        if (tables.isEmpty()) {
            emitter.warn(status(
                    "no-tables",
                    "The settings match no table yet. Tables are picked up as they appear; if you expected"
                            + " some now, check the include and exclude lists, whose names are case-sensitive."));
        }
        for (CopyRequest request : settings.copyRequests()) {
            if (tables.stream().noneMatch(request::names)) {
                LOG.warn(
                        "{}: the entry {} of {} names no captured table",
                        settings.connectorName(),
                        request,
                        Settings.SNAPSHOT_AGAIN);
            }
        }
    }

    private static Status status(String kind, String message) {
        return new Status(kind, StoredOffsets.NO_SPLIT, null, message, null, null);
    }
}
