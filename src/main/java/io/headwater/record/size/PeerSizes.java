package io.headwater.record.size;

import io.headwater.record.layout.Payload;
import io.headwater.record.schema.HeapSizes;
import io.headwater.record.schema.Sizes;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Bounds the size of a key or value that a database's layout has built, without reading its text. */
public final class PeerSizes {
    /** Some layouts make a schema for each record. */
    private static final int SCHEMAS_KEPT = 8;

    private static final int HEAP_PER_EMBEDDED_BYTE = 3;

    private final IdentityHashMap<Schema, Long> embeddings = new IdentityHashMap<>(SCHEMAS_KEPT);

    /** A value with its sizes. Its schema counts towards the heap, unless a recent record had the same. */
    public Payload payload(@Nullable Schema schema, @Nullable Object value) {
        boolean isNew = schema != null && !embeddings.containsKey(schema);
        long atMost = atMost(schema, value);
        long ofSchema = isNew ? HEAP_PER_EMBEDDED_BYTE * embeddings.getOrDefault(schema, 0L) : 0;
        return new Payload(schema, value, atMost, HeapSizes.of(value) + ofSchema);
    }

    /** The size in JSON with the schema embedded. It may be several times too high. */
    public long atMost(@Nullable Schema schema, @Nullable Object value) {
        if (embeddings.size() > SCHEMAS_KEPT) {
            embeddings.clear();
        }
        return atMost(value) + (schema == null ? 0 : embeddings.computeIfAbsent(schema, Sizes::ofEmbedding));
    }

    private static long atMost(@Nullable Object value) {
        if (!(value instanceof Struct struct)) {
            return Sizes.atMost(value);
        }
        long size = 2;
        List<Field> fields = struct.schema().fields();
        for (int i = 0; i < fields.size(); i++) {
            size += Sizes.atMost(fields.get(i).name()) + atMost(struct.get(fields.get(i)));
        }
        return size;
    }
}
