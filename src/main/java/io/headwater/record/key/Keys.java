package io.headwater.record.key;

import io.headwater.model.Change;
import io.headwater.model.Delta;
import io.headwater.model.Dialect;
import io.headwater.model.Operation;
import io.headwater.model.RowKey;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.config.SinkFormatConfig.KeyFormat;
import io.headwater.record.filter.FieldFilter;
import io.headwater.record.schema.AvroNames;
import io.headwater.record.schema.Schemas;
import io.headwater.record.schema.Sizes;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes one table's keys: Structs of strings. */
public final class Keys {
    private static final Logger LOG = LoggerFactory.getLogger(Keys.class);

    private final Table table;
    /** The key fields that have been looked for in a row. */
    private final BitSet lookedFor = new BitSet();

    private final List<List<String>> paths;
    private final Dialect dialect;
    private final KeyFormat format;
    private final FieldFilter filter;
    private final boolean unique;
    /** What tells this table's keys from those of the others in its topic. */
    private final List<String> tableParts = new ArrayList<>();

    private final List<String> tableFields = new ArrayList<>();
    private final List<String> rowFields;
    private final Schema schema;
    private final Field[] fields;
    private final long schemaBytes;
    private final Map<List<String>, Schema> formerSchemas = new HashMap<>();

    public Keys(Table table, String namespace, RecordConfig settings, Dialect dialect) {
        this.table = table;
        paths = settings.keyFields(table);
        this.dialect = dialect;
        filter = settings.filter(table);
        unique = paths.isEmpty() || settings.keyUnique();
        format = settings.sink().keyFormat();
        if (!settings.topicTemplate().namesDatabase()) {
            tableFields.add("_db");
            tableParts.add(table.database());
        }
        if (!settings.topicTemplate().namesTable()) {
            tableFields.add("_table");
            tableParts.add(table.name());
        }
        rowFields = switch (format) {
            case IDENTITY -> paths.isEmpty() ? dialect.keyFields() : namesOfPaths();
            case PRIMARY -> PrimaryKey.FIELDS;
            case JSON -> JsonKey.FIELDS;
        };
        schema = schema(namespace + ".Key", rowFields, format == KeyFormat.PRIMARY);
        fields = unnamedFields(schema);
        schemaBytes = Sizes.ofEmbedding(schema) + Sizes.of(new Struct(schema));
    }

    private List<String> namesOfPaths() {
        List<String> names = new ArrayList<>();
        for (List<String> path : paths) {
            boolean shared = paths.stream()
                            .filter(other -> last(other).equals(last(path)))
                            .count()
                    > 1;
            String name = AvroNames.field(shared ? String.join("_", path) : last(path));
            String free = name;
            for (int n = 2; names.contains(free) || tableFields.contains(free); n++) {
                free = name + "__" + n;
            }
            names.add(free);
        }
        return List.copyOf(names);
    }

    private Schema schema(String name, List<String> ofRow, boolean primary) {
        SchemaBuilder struct = SchemaBuilder.struct().name(name);
        Schema part = primary ? Schema.STRING_SCHEMA : Schema.OPTIONAL_STRING_SCHEMA;
        tableFields.forEach(field -> struct.field(primary ? PrimaryKey.TABLE_PREFIX + field : field, part));
        ofRow.forEach(field -> struct.field(field, part));
        return Schemas.build(struct);
    }

    private static String last(List<String> path) {
        return path.get(path.size() - 1);
    }

    /** Whether a key stands for one row, so that a tombstone may follow its delete. */
    public boolean areUnique() {
        return unique;
    }

    /** A cheap bound on a key's size, with its schema embedded. It may be several times too high. */
    public long atMost(Struct key) {
        if (!schema.equals(key.schema())) {
            // Other key.fields made it.
            return Sizes.ofEmbedding(key.schema()) + Sizes.of(key);
        }
        long size = schemaBytes;
        for (Field field : fields) {
            size += Sizes.atMost(key.get(field));
        }
        return size;
    }

    public boolean areIdentities() {
        return paths.isEmpty() && format == KeyFormat.IDENTITY;
    }

    /** False also for a key that other {@code key.fields} made. */
    public boolean isIdentity(Struct key) {
        return areIdentities() && schema.equals(key.schema());
    }

    public List<String> rowFields() {
        return rowFields;
    }

    public RowKey rowKey(Struct key) {
        List<Field> own = key.schema()
                .fields()
                .subList(tableParts.size(), key.schema().fields().size());
        List<@Nullable String> parts = new ArrayList<>(own.size());
        own.forEach(field -> parts.add((String) key.get(field)));
        return new RowKey(table, own.stream().map(Field::name).toList(), parts);
    }

    /** The inverse of {@link #rowKey}, also for a key that other {@code key.fields} made. */
    public Struct of(RowKey key) {
        if (key.fields().equals(rowFields)) {
            return key(key.parts());
        }
        Schema former = formerSchemas.computeIfAbsent(
                key.fields(), names -> schema(schema.name(), names, names.equals(PrimaryKey.FIELDS)));
        return key(former, unnamedFields(former), key.parts());
    }

    /** The key that no row has, for a record about the whole table. */
    public Struct ofTable() {
        return key(List.of());
    }

    public Struct of(Change change) {
        if (paths.isEmpty()) {
            return key(
                    switch (format) {
                        case IDENTITY -> change.identity().parts();
                        case PRIMARY -> PrimaryKey.of(change, dialect);
                        case JSON -> JsonKey.of(change.identityFields());
                    });
        }
        Value row = change.after() != null ? change.after() : change.before();
        if (row != null && (change.after() != null || !touchesKey(change.delta()))) {
            return keyIn(change, row);
        }
        Struct key = inIdentity(change);
        if (key == null) {
            throw lacks(change, change.operation() == Operation.DELETE ? "the deleted row" : "the whole new row");
        }
        return key;
    }

    /** The key that an update takes its row away from, or null if the row keeps its key. */
    @Nullable
    public Struct formerKey(Change change, Struct key) {
        if (paths.isEmpty() || !unique || change.operation() != Operation.UPDATE) {
            return null;
        }
        if (change.before() != null) {
            Struct old = keyIn(change, change.before());
            return old.equals(key) ? null : old;
        }
        if (inIdentity(change) == null && (change.delta() == null || touchesKey(change.delta()))) {
            throw lacks(change, "the old row, which key.unique needs to see whether the key changed");
        }
        return null;
    }

    private boolean touchesKey(@Nullable Delta delta) {
        return delta != null
                && Stream.of(
                                delta.set().stream().map(Delta.Assignment::path),
                                delta.removed().stream(),
                                delta.truncated().stream().map(Delta.Truncation::path))
                        .flatMap(Function.identity())
                        .anyMatch(changed -> paths.stream().anyMatch(path -> overlap(path, changed)));
    }

    private static boolean overlap(List<String> path, List<Object> changed) {
        return IntStream.range(0, Math.min(path.size(), changed.size()))
                .allMatch(i -> path.get(i).equals(changed.get(i).toString()));
    }

    private @Nullable Struct inIdentity(Change change) {
        List<@Nullable Object> values = KeyPicker.pick(paths, change.identityFields());
        for (int i = 0; i < paths.size(); i++) {
            if (KeyPicker.MISSING.equals(values.get(i))
                    && !dialect.ownFields().contains(paths.get(i).get(0))) {
                return null;
            }
        }
        return spelt(change, values);
    }

    private Struct keyIn(Change change, Value row) {
        return spelt(change, KeyPicker.pick(paths, row));
    }

    private Struct spelt(Change change, List<@Nullable Object> values) {
        for (int i = 0; i < values.size(); i++) {
            if (!lookedFor.get(i) && KeyPicker.MISSING.equals(values.get(i))) {
                LOG.warn(
                        "The first row of {} has no field {}, which key.fields names. If no row has it, it keys nothing: "
                                + "check its spelling and its letter case.",
                        table,
                        String.join(".", paths.get(i)));
            }
            lookedFor.set(i);
            if (filter.alters(paths.get(i), values.get(i))) {
                throw SourceException.fatal("The key field " + String.join(".", paths.get(i)) + " of " + table
                        + " holds what is excluded or masked. Take it out of key.fields, or of fields.exclude and "
                        + "fields.mask.");
            }
        }
        List<@Nullable String> parts = KeyParts.spell(values, unique ? change.identity() : null);
        return key(format == KeyFormat.PRIMARY ? PrimaryKey.of(values.get(0), parts) : parts);
    }

    private Struct key(List<@Nullable String> parts) {
        return key(schema, fields, parts);
    }

    /** {@link Struct#put} would build a message from a field's name on every call. */
    private static Field[] unnamedFields(Schema schema) {
        return schema.fields().stream()
                .map(field -> new Field(null, field.index(), field.schema()))
                .toArray(Field[]::new);
    }

    private Struct key(Schema schema, Field[] fields, List<@Nullable String> parts) {
        Struct key = new Struct(schema);
        for (int i = 0; i < tableParts.size(); i++) {
            key.put(fields[i], tableParts.get(i));
        }
        for (int i = 0; i < parts.size(); i++) {
            key.put(fields[tableParts.size() + i], parts.get(i));
        }
        return key;
    }

    private SourceException lacks(Change change, String what) {
        return SourceException.fatal("A change to " + change.identity().parts() + " in " + table
                + " cannot be keyed by key.fields: the database did not give " + what + ". Changes written while it "
                + "kept no whole old and new states need key.fields to be part of the row's identity, or unset.");
    }
}
