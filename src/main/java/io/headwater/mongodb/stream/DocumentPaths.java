package io.headwater.mongodb.stream;

import io.headwater.mongodb.value.BsonFields;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DocumentKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Takes an update's dotted path apart by the document that it belongs to. MongoDB 6.0 does not say whether {@code a.0}
 * is an index of the list {@code a}, its field {@code "0"}, or one name with a dot.
 */
final class DocumentPaths {
    private static final Pattern INDEX = Pattern.compile("0|[1-9]\\d{0,8}");

    /** Knows no document, so that every dot divides and every number is an index. */
    static final DocumentPaths UNKNOWN = new DocumentPaths(null);

    private final @Nullable BsonSlice value;
    private @Nullable Map<String, DocumentPaths> children;

    DocumentPaths(@Nullable BsonSlice value) {
        this.value = value;
    }

    /** The steps to the value that the document has at this path, or null if it has none. */
    @Nullable
    List<Object> toValue(String dotted) {
        for (int dot = dotted.indexOf('.'); dot >= 0; dot = dotted.indexOf('.', dot + 1)) {
            String name = dotted.substring(0, dot);
            DocumentPaths child = child(name);
            List<Object> rest = child == UNKNOWN ? null : child.toValue(dotted.substring(dot + 1));
            if (rest != null) {
                rest.add(0, step(name));
                return rest;
            }
        }
        return child(dotted) == UNKNOWN ? null : new ArrayList<>(List.of(step(dotted)));
    }

    /** The steps between the dots, of which a number is an index unless the document has an object there. */
    List<Object> byDots(String dotted) {
        List<Object> path = new ArrayList<>();
        DocumentPaths at = this;
        for (String name : DocumentKey.steps(dotted)) {
            path.add(path.isEmpty() ? name : at.step(name));
            at = at.child(name);
        }
        return path;
    }

    private Object step(String name) {
        return (value == null || !value.isDocument()) && INDEX.matcher(name).matches()
                ? (Object) Integer.valueOf(name)
                : name;
    }

    private DocumentPaths child(String name) {
        if (value == null || !(value.isDocument() || value.isArray())) {
            return UNKNOWN;
        }
        if (children == null) {
            children = new HashMap<>();
            for (BsonFields field = value.fields(); field.next(); ) {
                children.put(field.exactName(), new DocumentPaths(field.value()));
            }
        }
        return children.getOrDefault(name, UNKNOWN);
    }
}
