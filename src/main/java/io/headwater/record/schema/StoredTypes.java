package io.headwater.record.schema;

import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
import io.headwater.record.filter.FieldRule;
import io.headwater.record.schema.FieldType.Basic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a stored field that a change of masks or type overrides would empty. A field never changes its type, so its
 * values would go to a sibling, where no reader looks for them.
 *
 * @param changedOverrides the paths whose type override was added, edited or removed
 * @param sample rows as they are sent now. It is read only if a mask or an override was removed
 */
public record StoredTypes(
        List<FieldRule> overrides,
        Set<List<String>> changedOverrides,
        Predicate<List<String>> wasMasked,
        Predicate<List<String>> isMasked,
        Supplier<List<Value>> sample) {

    /** A sentence that names the first such field of a stored schema, and the setting. */
    public Optional<String> firstChange(Map<String, ?> schema) {
        SchemaRules rules = SchemaRules.forReading(overrides);
        StructNode root = StructNode.root(rules);
        try {
            var unused = StoredSchema.load(schema, root, new SchemaInferrer(root, rules));
        } catch (IllegalArgumentException damaged) {
            // The split reports that, with its fix, when it loads the schema.
            return Optional.empty();
        }
        List<StoredColumn> columns = columnsOf(root, List.of()).toList();
        return columns.stream()
                .flatMap(column -> imposedType(column).stream())
                .findFirst()
                .or(() -> releasedType(columns));
    }

    private record StoredColumn(List<String> path, Column column) {
        @Nullable
        FieldType override() {
            return column.owner.overrides.type(path.get(path.size() - 1));
        }

        String sentence(String cause) {
            return "The field " + String.join(".", path).replaceAll("\\p{Cntrl}", "?") + " has the type "
                    + column.type.label() + ", and " + cause + ".";
        }
    }

    /** The columns that bear their key's own name. */
    private static Stream<StoredColumn> columnsOf(StructNode node, List<String> parent) {
        return node.columns.stream()
                .filter(column -> column.key != null && !column.sibling)
                .flatMap(column -> {
                    List<String> path = new ArrayList<>(parent);
                    path.add(column.key);
                    return Stream.concat(
                            Stream.of(new StoredColumn(path, column)),
                            column.node == null ? Stream.empty() : columnsOf(column.node, path));
                });
    }

    private Optional<String> imposedType(StoredColumn stored) {
        FieldType type = stored.column.type.innermost();
        FieldType override = stored.override();
        if (override != null
                && changedOverrides.contains(stored.path)
                && !override.equals(type)
                && !(override.isTimestamp() && type.isTimestamp())) {
            return Optional.of(stored.sentence("schema.types now gives it the type " + override.spelling()));
        }
        return isMasked.test(stored.path) && !wasMasked.test(stored.path) && !holdsMasked(type)
                ? Optional.of(stored.sentence("fields.mask now makes it text (fields.exclude would hide it as it is)"))
                : Optional.empty();
    }

    /** A mask replaces scalars only, and leaves objects and lists in place. */
    private static boolean holdsMasked(FieldType type) {
        return type instanceof FieldType.MapOf map
                ? holdsMasked(map.value().innermost())
                : type == Basic.STRING || type == Basic.JSON || type == Basic.OBJECT;
    }

    /** Only the rows tell which type a field has without its mask or its override. */
    private Optional<String> releasedType(List<StoredColumn> columns) {
        List<StoredColumn> released = columns.stream()
                .filter(stored ->
                        isUnmasked(stored) || (changedOverrides.contains(stored.path) && stored.override() == null))
                .toList();
        List<Value> rows = released.isEmpty() ? List.of() : sample.get();
        for (StoredColumn stored : released) {
            List<Object> values = rows.stream()
                    .flatMap(row -> valuesAt(Tree.of(row), stored.path))
                    .toList();
            if (values.stream().filter(stored.column::takes).count() * 2 < values.size()) {
                return Optional.of(stored.sentence("its values have another without its entry in "
                        + (isUnmasked(stored) ? "fields.mask" : "schema.types")));
            }
        }
        return Optional.empty();
    }

    private boolean isUnmasked(StoredColumn stored) {
        return wasMasked.test(stored.path) && !isMasked.test(stored.path);
    }

    private static Stream<Object> valuesAt(@Nullable Object node, List<String> path) {
        if (path.isEmpty()) {
            return Stream.ofNullable(node);
        }
        if (node instanceof Tree.Items items) {
            return items.values().stream().flatMap(item -> valuesAt(item, path));
        }
        return node instanceof Tree.Fields fields && fields.names().contains(path.get(0))
                ? valuesAt(fields.values().get(fields.names().indexOf(path.get(0))), path.subList(1, path.size()))
                : Stream.empty();
    }
}
