package io.headwater.record.layout;

import io.headwater.model.value.JsonText;
import io.headwater.record.schema.HeapSizes;
import io.headwater.record.schema.SchemaStore;
import io.headwater.record.schema.Schemas;
import io.headwater.record.schema.Sizes;
import io.headwater.record.schema.TopicSchema;
import io.headwater.record.schema.TrustedStruct;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Values as Structs, under their topic's schema. */
public final class TypedFormat implements ValueFormat {
    /** Covers the envelope's own names and small values. */
    private static final int ENVELOPE_BYTES = 160;

    private final LayoutOptions layout;
    private final SourceBlock source;
    private final SchemaStore schemaStore;
    private final JsonText json;
    private final AtomicLong conflicts;
    private @Nullable Version version;

    /** What follows from one schema of rows. */
    private record Version(Schema row, Schema value, long embeddedBytes) {}

    public TypedFormat(
            LayoutOptions layout, SourceBlock source, SchemaStore schemaStore, JsonText json, AtomicLong conflicts) {
        this.layout = layout;
        this.source = source;
        this.schemaStore = schemaStore;
        this.json = json;
        this.conflicts = conflicts;
    }

    @Override
    public Payload write(RecordContent content) {
        TopicSchema.Structs rows =
                schemaStore.schema().write(layout.flat() ? null : content.before(), content.after(), json);
        if (rows.conflicts() > 0) {
            conflicts.addAndGet(rows.conflicts());
        }
        return payload(content, rows);
    }

    @Override
    public Payload compact(RecordContent content, Payload payload) {
        return payload(
                content,
                schemaStore.schema().writeCompactly(layout.flat() ? null : content.before(), content.after(), json));
    }

    private Payload payload(RecordContent content, TopicSchema.Structs rows) {
        Version current = version(rows.schema());
        long atMost = rows.bytes() + current.embeddedBytes;
        long heapBytes = rows.heapBytes();
        if (layout.flat()) {
            return new Payload(current.value, rows.after(), atMost, heapBytes);
        }
        Struct origin = source.struct(content, json);
        TrustedStruct envelope = new TrustedStruct(current.value)
                .with("before", rows.before())
                .with("after", rows.after())
                .with("source", origin)
                .with("op", content.op())
                .with("ts_ms", System.currentTimeMillis());
        if (content.changes() != null) {
            Struct changes = ChangesBlock.struct(content.changes(), json);
            envelope.with("changes", changes);
            atMost += Sizes.of(changes);
            heapBytes += HeapSizes.of(changes);
        }
        if (content.oversize() != null) {
            envelope.put("oversize", content.oversize());
        }
        return new Payload(current.value, envelope, atMost + source.atMost(origin) + ENVELOPE_BYTES, heapBytes);
    }

    @Override
    public void evict() {
        version = null;
        schemaStore.evict();
    }

    @SuppressWarnings("ReferenceEquality") // A schema of rows is one instance until it grows.
    private Version version(Schema row) {
        if (version == null || version.row != row) {
            Schema value = layout.flat() ? row : envelope(row);
            long embedded = layout.embedsSchema() ? Sizes.ofEmbedding(value) : 0;
            version = new Version(row, value, embedded);
        }
        return version;
    }

    /** Readers know Debezium's envelope by the end of its name, which a record with only a row's changes must lack. */
    private Schema envelope(Schema row) {
        SchemaBuilder envelope = SchemaBuilder.struct()
                .name(schemaStore.namespace() + (layout.updates().hasRow() ? ".Envelope" : ".Changes"))
                .field("before", row)
                .field("after", row)
                .field("source", source.schema)
                .field("op", Schema.STRING_SCHEMA)
                .field("ts_ms", Schema.INT64_SCHEMA);
        if (layout.changes()) {
            envelope.field("changes", ChangesBlock.SCHEMA);
        }
        if (layout.oversize()) {
            envelope.field("oversize", Schema.OPTIONAL_INT64_SCHEMA);
        }
        return Schemas.build(envelope);
    }
}
