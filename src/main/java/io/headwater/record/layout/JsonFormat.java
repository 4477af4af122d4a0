package io.headwater.record.layout;

import static java.util.Objects.requireNonNull;

import io.headwater.model.Delta;
import io.headwater.model.value.JsonText;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Visitor;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Values as UTF-8 bytes, written straight from the driver's data. */
public record JsonFormat(LayoutOptions layout, SourceBlock source, JsonText json) implements ValueFormat {
    @Override
    public Payload write(RecordContent content) {
        byte[] bytes = json.bytes(layout.flat() ? requireNonNull(content.after()) : out -> envelope(content, out));
        return new Payload(Schema.OPTIONAL_BYTES_SCHEMA, bytes, bytes.length, bytes.length);
    }

    private void envelope(RecordContent content, Visitor out) {
        out.beginObject();
        out.field("before", content.before());
        out.field("after", content.after());
        out.field("source");
        source.walk(content, out);
        out.field("op");
        out.text(content.op());
        out.field("ts_ms");
        out.integer(System.currentTimeMillis());
        if (layout.changes()) {
            Delta delta = content.changes();
            out.field("changes", delta == null ? null : ChangesBlock.json(delta));
        }
        if (layout.oversize()) {
            out.field("oversize", Tree.asValue(content.oversize()));
        }
        out.endObject();
    }

    /** A Struct of text, integers, and lists of such Structs, as JSON. */
    public static String text(Struct struct) {
        return JsonText.of(Tree.asValue(node(struct)));
    }

    private static @Nullable Object node(@Nullable Object value) {
        if (value instanceof Struct struct) {
            List<Field> fields = struct.schema().fields();
            return new Tree.Fields(
                    fields.stream().map(Field::name).toList(),
                    fields.stream().map(field -> node(struct.get(field))).toList());
        }
        return value instanceof List<?> list
                ? new Tree.Items(list.stream().map(JsonFormat::node).toList())
                : value;
    }
}
