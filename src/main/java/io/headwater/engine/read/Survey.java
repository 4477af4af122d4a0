package io.headwater.engine.read;

import io.headwater.engine.config.CopyRequest;
import io.headwater.engine.config.Settings;
import io.headwater.engine.offset.OffsetFormat;
import io.headwater.engine.offset.SplitOffset;
import io.headwater.engine.offset.StoredOffsets;
import io.headwater.engine.record.Message;
import io.headwater.engine.record.Status;
import io.headwater.engine.source.Table;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tables that a task finds at its start, and the connector's roster if this task is to store it. */
record Survey(List<Table> tables, @Nullable SplitOffset roster) {
    private static final Logger LOG = LoggerFactory.getLogger(Survey.class);

    /** Blocks. */
    static Survey take(@Nullable List<String> roster, Context context) {
        List<Table> tables = context.database().tables();
        context.schemas().expect(tables);
        return new Survey(
                tables,
                roster == null
                        ? null
                        : SplitOffset.ofRoster(roster, context.offsets().earliestBeginning(context.beganMillis())));
    }

    /** Sends the roster, and reports settings that match no table. */
    void report(Context context) {
        if (roster != null) {
            Message status =
                    status("tables", "Tables followed: " + roster.successors().size() + ".", context);
            Map<String, String> partition = Map.of(StoredOffsets.SPLIT, StoredOffsets.NO_SPLIT);
            context.out().accept(new Outgoing(partition, OffsetFormat.write(roster), status, Outgoing.Role.NOTICE));
        }
        String connector = context.settings().connectorName();
        if (tables.isEmpty()) {
            String message = "The settings match no table yet. Tables are picked up as they appear; if you expected"
                    + " some now, check the include and exclude lists, whose names are case-sensitive.";
            LOG.warn("{}: {}", connector, message);
            // A null offset removes its partition's, so this one is in a partition where nothing is stored.
            Message status = status("no-tables", message, context);
            context.out().accept(new Outgoing(Map.of("status", "no-tables"), null, status, Outgoing.Role.NOTICE));
        }
        for (CopyRequest request : context.settings().copyRequests()) {
            if (tables.stream().noneMatch(request::names)) {
                LOG.warn("{}: the entry {} of {} names no captured table", connector, request, Settings.SNAPSHOT_AGAIN);
            }
        }
    }

    private static Message status(String kind, String message, Context context) {
        return context.records().status(new Status(kind, StoredOffsets.NO_SPLIT, null, message, null, null));
    }
}
