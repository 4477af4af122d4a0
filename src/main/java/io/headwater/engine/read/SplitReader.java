package io.headwater.engine.read;

import static java.util.Objects.requireNonNull;

import io.headwater.engine.config.Settings;
import io.headwater.engine.offset.OffsetFormat;
import io.headwater.engine.offset.SplitOffset;
import io.headwater.engine.offset.StoredOffsets;
import io.headwater.engine.source.Position;
import io.headwater.engine.source.SourceException;
import io.headwater.engine.source.SplitSource;
import io.headwater.engine.source.Table;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A split's life in a task: find where it begins, have that stored if need be, follow it, and hand it over. */
final class SplitReader {
    private static final String WHY_IT_WAITS = " An exactly-once worker stores it at once, any other within its"
            + " offset.flush.interval.ms (60 s by default).";

    private record Following(Follower follower, LookAhead lookAhead, Outlet outlet) {}

    private final Assigned split;
    private final StoreWait storeWait;
    private final Consumer<List<Assigned>> handOver;
    private final SplitSource source;
    private final Context context;
    private final SplitQueue queue;
    private final Resumption resumption;

    /** Null while the split's beginning is found or stored, and once it has been divided. */
    private @Nullable Following following;

    /** @param handOver gets the splits that replace this one, once they may start */
    SplitReader(
            Assigned split,
            Agenda agenda,
            StoreWait storeWait,
            Function<Agenda.Alarm, Context> contextOf,
            Consumer<List<Assigned>> handOver) {
        this.split = split;
        this.storeWait = storeWait;
        this.handOver = handOver;
        this.context = contextOf.apply(agenda.alarm(this::advance));
        this.source = context.database().open(split.id());
        this.queue = new SplitQueue(split.id(), context.emitter(), context.activity(), context.alarm()::ring);
        this.resumption = new Resumption(split, source, context);
        context.background().run(resumption::begin, beginning -> begin(beginning, "start", "Starting."));
    }

    /** Does all that can be done without waiting. */
    private void advance() {
        Following current = following;
        if (current == null || context.emitter().isClosed()) {
            return;
        }
        Map<String, Position> successors = current.follower.advance();
        current.lookAhead.advance();
        if (!successors.isEmpty()) {
            stopFollowing();
            current.outlet.divide(successors);
            store(current.outlet, "divide", "Dividing into " + successors.size() + " splits.");
        }
    }

    private void begin(Resumption.Beginning beginning, String kind, String message) {
        Outlet outlet = new Outlet(
                context.settings().connectorName(),
                split.id(),
                beginning.offset(),
                queue,
                context.records(),
                context.activity().of(split.id()));
        beginning.learnt().forEach(context.emitter()::announceSchema);
        if (beginning.pinned()) {
            store(outlet, kind, message);
            return;
        }
        if (!beginning.offset().isDivided()) {
            outlet.announce(outlet.status(kind, null, message), Outgoing.Role.NOTICE);
        }
        proceed(outlet, beginning.requested());
    }

    /**
     * A start that depends on the clock would come out later after a crash, and a parent that ran again would send old
     * changes after its children's new ones. So nothing follows either until it is stored.
     */
    private void store(Outlet outlet, String kind, String message) {
        String reason = " Rows wait, once, until the worker has stored this position, so that a crash cannot move it.";
        outlet.announce(outlet.status(kind, null, message + reason + WHY_IT_WAITS), Outgoing.Role.STATE);
        Map<String, Object> sent = OffsetFormat.write(outlet.offset());
        outlet.whenEmitted(() -> storeWait.await(
                Map.of(StoredOffsets.SPLIT, split.id()), sent::equals, () -> proceed(outlet, Set.of())));
    }

    private void proceed(Outlet outlet, Set<Table> requested) {
        if (outlet.offset().isDivided()) {
            context.activity().forget(split.id());
            handOver.accept(split.successors(outlet.offset()));
            return;
        }
        following = new Following(
                new Follower(split.id(), source, outlet, requested, context, lost -> recover(outlet.offset(), lost)),
                new LookAhead(split.id(), source, outlet, queue, context),
                outlet);
        context.alarm().ring();
    }

    private void stopFollowing() {
        requireNonNull(following).lookAhead.end();
        following = null;
    }

    private void recover(SplitOffset offset, SourceException lost) {
        if (context.settings().onPositionLost() == Settings.OnPositionLost.FAIL) {
            throw lost;
        }
        stopFollowing();
        String gap = "The position is lost: " + lost.getMessage() + " Copying again, as on.position.lost=snapshot"
                + " asks. Deletes in the gap are missing: the topics keep those rows.";
        context.background().run(() -> resumption.afterGap(offset), beginning -> begin(beginning, "gap", gap));
    }
}
