package io.headwater.mongodb.value;

import io.headwater.model.value.ExactText;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes documents of slices, byte for byte. The driver's own values would change an id on its way back to the server:
 * they replace what is not UTF-8, merge repeated names and sort a regex's options. Names are {@link ExactText}.
 */
public final class SliceBuilder {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    SliceBuilder() {
        out.writeBytes(new byte[Integer.BYTES]);
    }

    public static BsonSlice document(String name, BsonSlice value) {
        return new SliceBuilder().add(name, value).finish(BsonSlice.DOCUMENT);
    }

    public static BsonSlice array(List<BsonSlice> values) {
        SliceBuilder array = new SliceBuilder();
        for (int i = 0; i < values.size(); i++) {
            array.add(Integer.toString(i), values.get(i));
        }
        return array.finish(BsonSlice.ARRAY);
    }

    /** A document with a path set, and the objects on the way made; or with the path removed, if the value is null. */
    public static BsonSlice with(BsonSlice document, List<?> path, @Nullable BsonSlice value) {
        String name = path.get(0).toString();
        List<?> rest = path.subList(1, path.size());
        SliceBuilder changed = new SliceBuilder();
        boolean found = false;
        for (BsonFields field = document.fields(); field.next(); ) {
            boolean onPath = !found && field.exactName().equals(name);
            changed.add(field.exactName(), onPath ? replaced(field.value(), rest, value) : field.value());
            found |= onPath;
        }
        return changed.add(name, found ? null : replaced(null, rest, value)).finish(BsonSlice.DOCUMENT);
    }

    private static @Nullable BsonSlice replaced(@Nullable BsonSlice old, List<?> path, @Nullable BsonSlice value) {
        if (path.isEmpty()) {
            return value;
        }
        if (old != null && old.isDocument()) {
            return with(old, path, value);
        }
        return value == null ? old : with(new SliceBuilder().finish(BsonSlice.DOCUMENT), path, value);
    }

    /** A copy of a document with only these of its top-level fields. */
    public static BsonSlice only(BsonSlice document, Set<String> names) {
        SliceBuilder kept = new SliceBuilder();
        for (BsonFields field = document.fields(); field.next(); ) {
            if (names.contains(field.name())) {
                kept.add(field.exactName(), field.value());
            }
        }
        return kept.document();
    }

    /** Adds a field, unless its value is null. */
    SliceBuilder add(String name, @Nullable BsonSlice value) {
        if (value != null) {
            out.write(value.type);
            out.writeBytes(ExactText.bytes(name));
            out.write(0);
            out.write(value.bytes, value.at, value.size());
        }
        return this;
    }

    BsonSlice document() {
        return finish(BsonSlice.DOCUMENT);
    }

    private BsonSlice finish(byte type) {
        out.write(0);
        byte[] bytes = out.toByteArray();
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(bytes.length);
        return new BsonSlice(bytes, type, 0);
    }
}
