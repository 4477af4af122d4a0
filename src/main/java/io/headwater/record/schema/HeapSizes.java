package io.headwater.record.schema;

import java.util.Date;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** About how much heap Connect values hold, on a JVM with compressed references. Text is not read. */
public final class HeapSizes {
    static final int LIST = 80;
    static final int LIST_ITEM = 6;
    static final int MAP_ENTRY = 48;
    static final int FIELD_OF_VERSION = 128;

    private static final int BOXED = 24;
    private static final int WITH_ARRAY = 40;
    private static final int REFERENCE = 4;

    private HeapSizes() {}

    public static long of(@Nullable Object value) {
        if (value instanceof String text) {
            return WITH_ARRAY + 2L * text.length();
        }
        if (value instanceof byte[] bytes) {
            return BOXED + (long) bytes.length;
        }
        if (value instanceof Struct struct) {
            List<Field> fields = struct.schema().fields();
            long size = ofEmptyStruct(fields.size());
            for (int i = 0; i < fields.size(); i++) {
                size += of(struct.get(fields.get(i)));
            }
            return size;
        }
        // Most values end here, before the slower tests for an interface.
        if (value == null || value instanceof Number || value instanceof Boolean || value instanceof Date) {
            return value == null ? 0 : BOXED;
        }
        if (value instanceof List<?> list) {
            return LIST + list.stream().mapToLong(item -> LIST_ITEM + of(item)).sum();
        }
        if (value instanceof Map<?, ?> map) {
            return LIST
                    + map.entrySet().stream()
                            .mapToLong(entry -> MAP_ENTRY + of(entry.getKey()) + of(entry.getValue()))
                            .sum();
        }
        return BOXED;
    }

    /** A Struct has a slot for every field of its schema, null or not. */
    static long ofEmptyStruct(int fields) {
        return WITH_ARRAY + (long) REFERENCE * fields;
    }
}
