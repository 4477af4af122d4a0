package io.headwater.record.schema;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.model.value.Json;
import io.headwater.model.value.JsonText;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Visitor;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An inferred schema as an offset: {@code fields} is a JSON list of {@code [parent, key, type]} in order of
 * publication, where the parent is an index in that list, or -1, and a null key is {@code _rest}. Names follow from
 * that order. Further items are marks: "bounded" on a list of objects that is {@link Column#bounded}, and "distinct" on
 * objects that are {@link Column#distinct}.
 *
 * <p>Immutable, and rendered only if the worker stores it.
 */
final class StoredSchema extends AbstractMap<String, Object> {
    private static final long VERSION = 1;
    private static final String BOUNDED = "bounded";
    private static final String DISTINCT = "distinct";

    private record StoredField(
            @Nullable StoredField previous,
            int parent,
            @Nullable String key,
            FieldType type,
            boolean bounded,
            boolean distinct) {}

    private final @Nullable StoredField last;
    private final int count;
    private volatile @Nullable Map<String, Object> rendered;

    StoredSchema() {
        this(null, 0);
    }

    private StoredSchema(@Nullable StoredField last, int count) {
        this.last = last;
        this.count = count;
    }

    int fields() {
        return count;
    }

    StoredSchema with(Column column) {
        column.number = count;
        int parent = column.owner.parent == null ? -1 : column.owner.parent.number;
        boolean bounded = column.bounded && column.node != null && column.type instanceof FieldType.ListOf;
        boolean distinct = column.distinct && column.node != null;
        return new StoredSchema(new StoredField(last, parent, column.key, column.type, bounded, distinct), count + 1);
    }

    /** Publishes the stored columns under an empty root. Throws IllegalArgumentException if they cannot be read. */
    static StoredSchema load(Map<String, ?> offset, StructNode root, SchemaInferrer inferrer) {
        if (!(offset.get("version") instanceof Number version) || version.longValue() != VERSION) {
            throw new IllegalArgumentException("its version is not " + VERSION);
        }
        StoredSchema stored = new StoredSchema();
        List<Column> columns = new ArrayList<>();
        try {
            for (JsonNode field : Json.MAPPER.readValue(String.valueOf(offset.get("fields")), JsonNode[].class)) {
                int parent = field.required(0).asInt();
                StructNode owner = parent < 0 ? root : requireNonNull(columns.get(parent).node);
                Column column = field.required(1).isNull()
                        ? inferrer.needRest(owner)
                        : inferrer.add(
                                owner,
                                field.get(1).asText(),
                                TypeOverrides.stored(field.required(2).asText()));
                column.bounded = field.path(3).asText().equals(BOUNDED);
                column.distinct = field.path(column.bounded ? 4 : 3).asText().equals(DISTINCT);
                owner.publish(column);
                columns.add(column);
                stored = stored.with(column);
            }
        } catch (JsonProcessingException | RuntimeException e) {
            throw new IllegalArgumentException("its fields are not a list of [parent, key, type]", e);
        }
        return stored;
    }

    static boolean continues(Map<String, ?> later, Map<String, ?> earlier) {
        try {
            List<?> all = Json.MAPPER.readValue(String.valueOf(later.get("fields")), List.class);
            List<?> first = Json.MAPPER.readValue(String.valueOf(earlier.get("fields")), List.class);
            return Objects.equals(later.get("version"), earlier.get("version"))
                    && first != null
                    && Collections.indexOfSubList(all, first) == 0;
        } catch (JsonProcessingException damaged) {
            return false;
        }
    }

    @Override
    public Set<Entry<String, Object>> entrySet() {
        Map<String, Object> map = rendered;
        if (map == null) {
            map = Map.of("version", VERSION, "fields", JsonText.of(this::walk));
            rendered = map;
        }
        return map.entrySet();
    }

    private void walk(Visitor json) {
        Deque<StoredField> fields = new ArrayDeque<>();
        for (StoredField field = last; field != null; field = field.previous) {
            fields.push(field);
        }
        json.beginList();
        for (StoredField field : fields) {
            json.beginList();
            json.integer(field.parent);
            Tree.walk(field.key, json);
            json.text(field.type.spelling());
            if (field.bounded) {
                json.text(BOUNDED);
            }
            if (field.distinct) {
                json.text(DISTINCT);
            }
            json.endList();
        }
        json.endList();
    }
}
