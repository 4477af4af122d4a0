package io.headwater.record.schema;

import static java.util.Objects.requireNonNull;

import io.headwater.model.SourceException;
import io.headwater.model.value.JsonText;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** One topic's schema of rows. For one thread at a time. */
public final class TopicSchema {
    /** The schema parameter that gives a field's key in the database, where the two differ. */
    public static final String KEY_PARAMETER = "headwater.key";
    /** The schema parameter that gives a field's type, where Connect's own does not tell it. */
    public static final String TYPE_PARAMETER = "headwater.type";

    private static final int NAMES_IN_NOTICE = 20;
    private static final int WIDE_ROW = 200;

    /**
     * Two states of a row, under one schema.
     *
     * @param bytes at least their size in JSON
     * @param heapBytes about how much heap they hold
     * @param conflicts how many values did not fit their key's own field
     */
    public record Structs(
            Schema schema,
            @Nullable Struct before,
            @Nullable Struct after,
            long bytes,
            long heapBytes,
            long conflicts) {}

    /**
     * What has been inferred since the schema was last announced.
     *
     * @param conflict whether a key got a sibling
     * @param offset the whole schema, for {@link #stored}
     * @param heapBytes about how much heap this version of the schema and its offset hold, until its records are sent
     */
    public record SchemaChange(String notice, boolean conflict, Map<String, ?> offset, long heapBytes) {}

    private final SchemaRules rules;
    private final StructNode root;
    private final SchemaInferrer inferrer;
    private final List<Column> unannounced = new ArrayList<>();
    private StoredSchema stored = new StoredSchema();

    private TopicSchema(SchemaRules rules) {
        this.rules = rules;
        this.root = StructNode.root(rules);
        this.inferrer = new SchemaInferrer(root, rules);
    }

    /** The schema of a sample. With no rows it has no field yet, unless it is frozen. */
    public static TopicSchema sampled(SchemaRules rules, List<Value> rows) {
        TopicSchema schema = new TopicSchema(rules);
        schema.inferFrom(rows);
        schema.inferrer.complete(schema.root, rules.frozen());
        if (schema.inferrer.hasPending()) {
            schema.publish();
        }
        return schema;
    }

    /** Throws IllegalArgumentException, with the reason, if the offset cannot be read. */
    public static TopicSchema stored(SchemaRules rules, Map<String, ?> offset) {
        TopicSchema schema = new TopicSchema(rules);
        schema.stored = StoredSchema.load(offset, schema.root, schema.inferrer);
        // Offsets that 0.2.1 wrote don't tell their settings, so only the schema shows this change.
        if (rules.columns().plain && schema.root.columns.stream().anyMatch(column -> column.type.isNested())) {
            throw SourceException.fatal("The stored schema " + rules.namespace() + " has Structs or lists, which its"
                    + " readers would find empty under schema.nested=json. Remove that, or set another topic.prefix.");
        }
        schema.inferrer.complete(schema.root, rules.frozen());
        schema.publish();
        return schema;
    }

    /** Whether one stored schema has all the fields of another, and perhaps more after them. */
    public static boolean continues(Map<String, ?> later, Map<String, ?> earlier) {
        return StoredSchema.continues(later, earlier);
    }

    /** Grows to hold a further sample. */
    public void infer(List<Value> rows) {
        inferFrom(rows);
        if (inferrer.hasPending()) {
            publish();
        }
    }

    public Structs write(@Nullable Value before, @Nullable Value after, JsonText json) {
        Structs structs = root.columns.isEmpty()
                ? null
                : attempt(
                        before,
                        after,
                        json,
                        (writer, row) -> writer.write(rules.columns().row(row)));
        return structs != null ? structs : writeTrees(before, after, json, rules.maxBytes());
    }

    /** For rows that were too large as {@link #write} made them: more of their lists become JSON text. */
    public Structs writeCompactly(@Nullable Value before, @Nullable Value after, JsonText json) {
        return writeTrees(before, after, json, 0);
    }

    private Structs writeTrees(@Nullable Value before, @Nullable Value after, JsonText json, int tightAbove) {
        Tree.Fields old = before == null ? null : tree(before);
        Tree.Fields now = after == null ? null : tree(after);
        List<Tree.Fields> rows = Stream.of(now, old).filter(Objects::nonNull).toList();
        Structs structs = null;
        // A further round follows a sparse list, a new _rest, or a type that widened past one of its values.
        while (structs == null) {
            rows.forEach(row -> inferrer.infer(root, row));
            if (inferrer.hasPending() || root.columns.isEmpty()) {
                publish();
            }
            if (rows.stream().noneMatch(row -> SparseLists.replace(root, row, tightAbove))) {
                structs = attempt(old, now, json, (writer, row) -> StructBuilder.of(writer, root, row));
            }
        }
        return structs;
    }

    public @Nullable SchemaChange takeSchemaChange() {
        if (unannounced.isEmpty()) {
            return null;
        }
        List<String> names = unannounced.stream()
                .sorted(Comparator.comparing(column -> !column.sibling))
                .limit(NAMES_IN_NOTICE)
                .map(TopicSchema::describe)
                .toList();
        int more = unannounced.size() - names.size();
        String notice = "New fields: " + String.join(", ", names) + (more > 0 ? " and " + more + " more." : ".");
        boolean conflict = unannounced.stream().anyMatch(column -> column.sibling);
        unannounced.clear();
        return new SchemaChange(notice, conflict, stored, (long) HeapSizes.FIELD_OF_VERSION * stored.fields());
    }

    /** All that {@link #stored} needs to rebuild this schema. Empty if it has no field yet, or has unannounced ones. */
    public Optional<Map<String, ?>> announced() {
        return root.columns.isEmpty() || !unannounced.isEmpty() ? Optional.empty() : Optional.of(Map.copyOf(stored));
    }

    private static String describe(Column column) {
        if (!column.sibling) {
            return column.path();
        }
        return column.path()
                + (column.overridden
                        ? " (overridden after its key had got another type, which a field never changes)"
                        : " (for values that its key's own field cannot hold exactly"
                                + (column.type == FieldType.Basic.JSON ? ", and sparse lists)" : ")"));
    }

    /** Null if the rows do not fit the schema as it stands. */
    private <T> @Nullable Structs attempt(
            @Nullable T before, @Nullable T after, JsonText json, BiFunction<StructWriter, T, Struct> write) {
        StructWriter writer = new StructWriter(root, inferrer, json, rules.maxBytes());
        try {
            Struct old = before == null ? null : write.apply(writer, before);
            Struct now = after == null ? null : write.apply(writer, after);
            return inferrer.hasPending()
                    ? null
                    : new Structs(root.compiled().schema(), old, now, writer.bytes, writer.heapBytes, writer.conflicts);
        } catch (StructWriter.SchemaMismatch mismatch) {
            return null;
        }
    }

    /** Wide rows come last, so that one of them cannot use up the fields that all others need. */
    private void inferFrom(List<Value> rows) {
        List<Value> wide = new ArrayList<>();
        for (Value row : rows) {
            if (!Extent.of(row).isFarOver(rules.maxBytes())) {
                Tree.Fields fields = tree(row);
                if (fields.names().size() > WIDE_ROW) {
                    wide.add(row);
                } else {
                    inferrer.infer(root, fields);
                }
            }
        }
        wide.forEach(row -> inferrer.infer(root, tree(row)));
    }

    private void publish() {
        for (Column column : inferrer.publish()) {
            stored = stored.with(column);
            unannounced.add(column);
        }
        SchemaBuilder row = root.builder(rules);
        root.adopt(Schemas.build(rules.flat() ? row : row.optional()));
    }

    private Tree.Fields tree(Value row) {
        return (Tree.Fields) requireNonNull(Tree.of(rules.columns().row(row)));
    }
}
