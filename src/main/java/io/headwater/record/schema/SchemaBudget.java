package io.headwater.record.schema;

import org.apache.kafka.connect.data.SchemaBuilder;

/**
 * What a topic's schema may grow to. Every record pays for the whole of it: a converter may embed it, and JsonConverter
 * writes the name of each field, null or not. So no row may make it so large that the others suffer.
 */
final class SchemaBudget {
    /** The default of {@code schema.max.fields}. A higher setting raises all other limits in proportion. */
    private static final int USUAL_FIELDS = 1000;

    private static final int SCHEMA_BYTES_PER_FIELD = 128;
    private static final int NAME_BYTES_PER_FIELD = 32;
    /** An envelope embeds the schema twice, which then takes at most a quarter of the largest record. */
    private static final int SCHEMAS_PER_RECORD = 8;

    private static final int LONG_NAME = 64;
    private static final int FIELDS_PER_KEY = 8;
    /** Covers a Struct's own part of a schema, but for its path, with the {@code _rest} that it may come to need. */
    private static final int STRUCT_BYTES = 200;
    /** Covers what makes a name unique, as in {@code __2}. */
    private static final int SUFFIX_BYTES = 8;

    private final SchemaRules rules;
    private final int scale;
    private final long maxSchemaBytes;
    private int fields;
    private long schemaBytes;
    private long nameBytes;

    /** What a column adds to the embedded schema, and to a Struct in JSON. */
    private record Cost(long schemaBytes, long nameBytes) {}

    SchemaBudget(SchemaRules rules) {
        this.rules = rules;
        scale = Math.max(USUAL_FIELDS, rules.maxFields());
        maxSchemaBytes = Math.min(
                (long) SCHEMA_BYTES_PER_FIELD * scale,
                Math.max(SCHEMA_BYTES_PER_FIELD * USUAL_FIELDS, rules.maxBytes() / SCHEMAS_PER_RECORD));
        schemaBytes = (long) STRUCT_BYTES + rules.namespace().length();
        nameBytes = StructNode.nullBytes(StructNode.REST);
    }

    /**
     * No nested object gets more than a third of the fields, and long names only half of the bytes, lest one object or
     * one row crowd out all others.
     *
     * @param keys how many keys the object that asks has
     */
    boolean allows(StructNode node, String key, FieldType type, int keys) {
        if (fields >= rules.maxFields()
                || (node.parent != null && node.variantsByKey.size() >= rules.maxFields() / 3)
                || (!node.variantsByKey.containsKey(key) && isTooWide(node, keys))) {
            return false;
        }
        Cost cost = cost(node, key, type);
        int share = AvroNames.field(key).length() > LONG_NAME ? 2 : 1;
        return schemaBytes + cost.schemaBytes <= maxSchemaBytes / share
                && nameBytes + cost.nameBytes <= (long) NAME_BYTES_PER_FIELD * scale / share;
    }

    /** Whether an object with so few keys would be mostly nulls. Those in lists pay for that once for each item. */
    boolean isTooWide(StructNode node, int keys) {
        return node.variantsByKey.size()
                >= scale / (node.outermostList == null ? 5 : 20) + (long) FIELDS_PER_KEY * keys;
    }

    /** Counts a column, before it is added to its node. */
    void spend(StructNode node, String key, FieldType type) {
        Cost cost = cost(node, key, type);
        fields++;
        schemaBytes += cost.schemaBytes;
        nameBytes += cost.nameBytes;
    }

    private Cost cost(StructNode node, String key, FieldType inferred) {
        FieldType type = rules.columns().settled(inferred);
        String name = AvroNames.field(key);
        FieldVariants variants = node.variantsByKey.get(key);
        // Until they are published, either of a key's types may turn out to be the sibling.
        int suffix = variants == null ? 0 : suffixBytes(type) + suffixBytes(variants.columns.get(0).type);
        long names = (long) StructNode.nullBytes(name) + suffix;
        long schema = Sizes.ofSchema(rules.columns()
                        .marked(type, type.schema(SchemaBuilder::struct))
                        .optional()
                        .build())
                + "'field':'',,".length()
                + name.length()
                + suffix;
        if (variants != null || !name.equals(key)) {
            schema += ",'parameters':{'':}".length() + TopicSchema.KEY_PARAMETER.length() + Sizes.of(key);
        }
        if (type.innermost() == FieldType.Basic.OBJECT) {
            schema += STRUCT_BYTES + rules.namespace().length() + node.pathBytes + pathBytes(key, type);
            names += StructNode.nullBytes(StructNode.REST);
        }
        return new Cost(schema, names);
    }

    /** At most what a column adds to the names of the Structs beneath it. */
    static int pathBytes(String key, FieldType type) {
        return AvroNames.field(key).length() + suffixBytes(type);
    }

    private static int suffixBytes(FieldType type) {
        return type.label().length() + SUFFIX_BYTES;
    }
}
