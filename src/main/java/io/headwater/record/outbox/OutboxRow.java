package io.headwater.record.outbox;

import static java.util.Objects.requireNonNull;

import io.headwater.model.value.JsonText;
import io.headwater.model.value.Special;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
import org.jspecify.annotations.Nullable;

/** The top-level fields of a row that was inserted into an outbox. A field that is null counts as missing. */
record OutboxRow(Tree.Fields fields, JsonText json) {
    static OutboxRow of(Value row, JsonText json) {
        return new OutboxRow((Tree.Fields) requireNonNull(Tree.of(row)), json);
    }

    boolean has(String field) {
        return node(field) != null;
    }

    /** Whether the field is one value, and no object or list. */
    boolean isOpaque(String field) {
        Object node = node(field);
        return node != null && !(node instanceof Tree.Fields || node instanceof Tree.Items);
    }

    /** Text as it is, an id such as an ObjectId without its type, and anything else as JSON. */
    String text(String field) {
        Object node = node(field);
        if (node == null) {
            throw new MalformedEventException("it has no field " + field);
        }
        Object plain = node instanceof Special special ? special.typed() : node;
        return plain instanceof String text ? text : json.text(Tree.asValue(node));
    }

    /** The field's bytes if it is binary, and otherwise its {@link #text}. */
    Object textOrBytes(String field) {
        return node(field) instanceof Special special && special.typed() instanceof byte[] bytes ? bytes : text(field);
    }

    String whole() {
        return json.text(Tree.asValue(fields));
    }

    private @Nullable Object node(String field) {
        int index = fields.names().indexOf(field);
        return index < 0 ? null : fields.values().get(index);
    }
}
