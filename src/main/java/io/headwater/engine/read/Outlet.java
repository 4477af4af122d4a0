package io.headwater.engine.read;

import static java.util.Objects.requireNonNull;

import io.headwater.engine.offset.Copies;
import io.headwater.engine.offset.OffsetFormat;
import io.headwater.engine.offset.SplitOffset;
import io.headwater.engine.offset.StoredOffsets;
import io.headwater.engine.record.Message;
import io.headwater.engine.record.Status;
import io.headwater.engine.source.Change;
import io.headwater.engine.source.Position;
import io.headwater.engine.source.Table;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends one split's records, each with the offset that resumes exactly after it. */
final class Outlet {
    private static final Logger LOG = LoggerFactory.getLogger(Outlet.class);

    private final String split;
    private final Map<String, String> partition;
    private final Context context;
    private final Activity.OfSplit activity;
    private SplitOffset offset;

    Outlet(String split, SplitOffset offset, Context context) {
        this.split = split;
        this.partition = Map.of(StoredOffsets.SPLIT, split);
        this.offset = offset;
        this.context = context;
        this.activity = context.activity().of(split);
        activity.copies = offset.copies();
    }

    /** The split's state, which is ahead of the last record's offset when nothing has been sent since it moved. */
    SplitOffset offset() {
        return offset;
    }

    void moveTo(SplitOffset next) {
        activity.copies = next.copies();
        offset = next;
    }

    /** The records of a change. A schema that it taught is sent here and now, ahead of them. */
    List<Message> write(Change change) {
        List<Message> messages = context.records().write(change);
        int schemas = 0;
        while (schemas < messages.size() && messages.get(schemas).topicOfSchema() != null) {
            sendSchema(messages.get(schemas++));
        }
        return schemas == 0 ? messages : messages.subList(schemas, messages.size());
    }

    void sendSchema(Message message) {
        Map<String, String> own = Map.of(StoredOffsets.SCHEMA, requireNonNull(message.topicOfSchema()));
        context.out().accept(new Outgoing(own, requireNonNull(message.schemaOffset()), message, Outgoing.Role.STATE));
    }

    /** Sends the records of one event, but for those that an earlier run sent, and moves past it. */
    void sendEvent(Position event, List<Message> messages, Copies copiesAfter, Outgoing.Role role) {
        SplitOffset.Partial partial = offset.partial();
        int done = partial != null && event.isSameAs(partial.event()) ? partial.sent() : 0;
        SplitOffset before = offset;
        SplitOffset after = before.at(event).with(copiesAfter);
        for (int i = done; i < messages.size(); i++) {
            SplitOffset reached = i + 1 < messages.size() ? before.within(event, i + 1) : after;
            send(messages.get(i), () -> reached, role);
        }
        moveTo(after);
    }

    void send(Message message, Supplier<SplitOffset> resume, Outgoing.Role role) {

        context.out().accept(new Outgoing(partition, OffsetFormat.lazily(resume), message, role));
    }

    /** Sends a status record with the split's present state. */
    void announce(Message status, Outgoing.Role role) {
        SplitOffset present = offset;
        send(status, () -> present, role);
    }

    /** A status record, which the log gets too. */
    Message status(String kind, @Nullable Table table, String message) {
        return status(kind, table, message, null, null);
    }

    Message status(String kind, @Nullable Table table, String message, @Nullable Long done, @Nullable Long expected) {
        LOG.info("{} ({}): {}", context.settings().connectorName(), split, message);
        return context.records().status(new Status(kind, split, table, message, done, expected));
    }
}
