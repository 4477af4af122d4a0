package io.headwater.record.schema;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/** The schema of the row, or of the objects in one column. */
final class StructNode {
    static final String REST = "_rest";

    final @Nullable Column parent;
    final TypeOverrides overrides;
    final int depth;
    /** The first list on the way from the row, if any: a row can then have many objects of this node. */
    final @Nullable Column outermostList;
    /** At least the length of its path in the name of its Struct. */
    final int pathBytes;

    final Map<String, FieldVariants> variantsByKey = new LinkedHashMap<>();
    /** Stands before an object's first key. */
    final FieldVariants start = new FieldVariants();

    /** Published, in order. */
    final List<Column> columns = new ArrayList<>();

    @Nullable
    Column rest;
    /** Counts the objects that have been read under this node. */
    long visits;

    private final ColumnNames names;
    private final List<@Nullable Schema> columnSchemas = new ArrayList<>();
    /** The simple names of the topic's Structs. All nodes share it. */
    private final ColumnNames structNames;
    /** The name of its Struct, after the namespace. */
    private String structName = "Value";

    private @Nullable Compiled compiled;

    /** @param emptyBytes the size in JSON of a Struct of nulls */
    record Compiled(Schema schema, int emptyBytes) {}

    static StructNode root(SchemaRules rules) {
        TypeOverrides overrides = TypeOverrides.of(rules.typeOverrides(), rules.columns().rounding);
        return new StructNode(null, overrides, 0, rules.columns().namesOfRow());
    }

    StructNode(Column parent, TypeOverrides overrides, int depth) {
        this(parent, overrides, depth, new ColumnNames(false, List.of()));
    }

    private StructNode(@Nullable Column parent, TypeOverrides overrides, int depth, ColumnNames names) {
        this.names = names;
        this.parent = parent;
        this.overrides = overrides;
        this.depth = depth;
        structNames = parent == null ? new ColumnNames(false, List.of(structName)) : parent.owner.structNames;
        Column above = parent == null ? null : parent.owner.outermostList;
        outermostList = above == null && parent != null && parent.type instanceof FieldType.ListOf ? parent : above;
        pathBytes = parent == null
                ? 0
                : parent.owner.pathBytes + SchemaBudget.pathBytes(requireNonNull(parent.key), parent.type);
    }

    /** The size in JSON of a field that is null. */
    static int nullBytes(String name) {
        return name.length() + "'':null,".length();
    }

    FieldVariants variants(String key) {
        return variantsByKey.computeIfAbsent(key, unused -> new FieldVariants());
    }

    /** Names a column, from its key and type and the names before it, and appends it. */
    void publish(Column column) {
        String name = REST;
        if (column.key != null) {
            column.sibling = variants(column.key).columns.stream().anyMatch(Column::isPublished);
            name = names.claim(AvroNames.field(column.key), column.sibling ? "__" + column.type.label() : "");
        }
        column.name = name;
        if (column.node != null) {
            column.node.structName =
                    column.distinct ? structNames.claim(AvroNames.struct(column.path()), "") : column.path() + ".Value";
        }
        column.declared = column.type;
        column.index = columns.size();
        columns.add(column);
        columnSchemas.add(null);
        for (Column changed = column; changed != null; changed = changed.owner.parent) {
            changed.owner.columnSchemas.set(changed.index, null);
            changed.owner.compiled = null;
        }
    }

    Compiled compiled() {
        return requireNonNull(compiled);
    }

    /** Builds again only the columns that have changed. Shared instances keep Schema.equals from going deep. */
    SchemaBuilder builder(SchemaRules rules) {
        SchemaBuilder struct = SchemaBuilder.struct().name(rules.namespace() + "." + structName);
        for (Column column : columns) {
            Schema schema = columnSchemas.get(column.index);
            if (schema == null) {
                schema = column.schema(rules);
                columnSchemas.set(column.index, schema);
                if (column.node != null) {
                    column.node.adopt(innermost(schema));
                }
            }
            struct.field(column.name, schema);
        }
        return struct;
    }

    void adopt(Schema schema) {
        int emptyBytes =
                2 + columns.stream().mapToInt(column -> nullBytes(column.name)).sum();
        compiled = new Compiled(schema, emptyBytes);
    }

    private static Schema innermost(Schema schema) {
        return schema.type() == Schema.Type.ARRAY ? innermost(schema.valueSchema()) : schema;
    }
}
