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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports settings that match no table. */
final class Unmatched {
    private static final Logger LOG = LoggerFactory.getLogger(Unmatched.class);

    private Unmatched() {}

    static void report(List<Table> tables, List<Assigned> splits, long beganMillis, Context context) {
        String connector = context.settings().connectorName();
        if (tables.isEmpty()) {
            String message = "The settings match no table yet. Tables are picked up as they appear; if you expected"
                    + " some now, check the include and exclude lists, whose names are case-sensitive.";
            LOG.warn("{}: {}", connector, message);
            Message status = context.records()
                    .status(new Status("no-tables", StoredOffsets.NO_SPLIT, null, message, null, null));
            // Where splits come and go with tables, only this tells which tables came after the beginning.
            boolean stores = splits.stream().allMatch(split -> split.table() != null);
            context.out()
                    .accept(new Outgoing(
                            Map.of(StoredOffsets.SPLIT, StoredOffsets.NO_SPLIT),
                            stores ? OffsetFormat.write(SplitOffset.ofNoSplit(beganMillis)) : null,
                            status,
                            Outgoing.Role.NOTICE));
        }
        for (CopyRequest request : context.settings().copyRequests()) {
            if (tables.stream().noneMatch(request::names)) {
                LOG.warn("{}: the entry {} of {} names no captured table", connector, request, Settings.SNAPSHOT_AGAIN);
            }
        }
    }
}
