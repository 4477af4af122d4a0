package io.headwater.record;

import io.headwater.config.ConfigGroup;
import io.headwater.config.EnumValidator;
import io.headwater.config.ParsingValidator;
import io.headwater.record.filter.FieldRule;
import io.headwater.record.filter.Mask;
import io.headwater.record.schema.TypeOverrides;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;

/** Defines the settings that {@link RecordConfig} reads. */
final class RecordConfigDef {
    private static final ParsingValidator PATHS =
            new ParsingValidator("[<table>:]<path>, separated by commas", FieldRule::parsePaths);

    private RecordConfigDef() {}

    static void define(ConfigDef definition) {
        defineRecords(new ConfigGroup(definition, "Records"));
        defineFields(new ConfigGroup(definition, "Keys and fields"));
        defineSchemas(new ConfigGroup(definition, "Typed schemas"));
    }

    private static void defineRecords(ConfigGroup group) {
        group.define(
                RecordConfig.TOPIC_PREFIX,
                ConfigDef.Type.STRING,
                ConfigDef.NO_DEFAULT_VALUE,
                ConfigDef.CompositeValidator.of(
                        new ConfigDef.NonNullValidator(),
                        new ParsingValidator("letters, digits, '.', '_' and '-'", TopicTemplate::checkPrefix)),
                Importance.HIGH,
                "Topic prefix",
                "Begins the name of every topic. Each connector needs its own.");
        group.define(
                RecordConfig.TOPIC_TEMPLATE,
                ConfigDef.Type.STRING,
                TopicTemplate.DEFAULT,
                new ParsingValidator(
                        "a topic name, with any of ${prefix}, ${database} and ${table}", TopicTemplate::new),
                Importance.LOW,
                "Topic template",
                "Names a table's topic. Without `${database}` or `${table}`, tables share a topic, and keys get that part as a field.");
        group.define(
                RecordConfig.RECORD_FORMAT,
                ConfigDef.Type.STRING,
                "typed",
                new EnumValidator<>(RecordConfig.RecordFormat.class),
                Importance.HIGH,
                "Format",
                "`typed` gives Structs under an inferred schema, for any converter. `json` gives ready bytes, and needs ByteArrayConverter as this connector's `value.converter`.");
        group.define(
                RecordConfig.RECORD_SHAPE,
                ConfigDef.Type.STRING,
                "envelope",
                new EnumValidator<>(RecordConfig.RecordShape.class),
                Importance.MEDIUM,
                "Shape",
                "`envelope` gives `before`, `after`, `op` and `source`. `row` gives the row alone, or a tombstone for a delete, with the operation and the source in headers.");
        group.define(
                RecordConfig.RECORD_MAX_BYTES,
                ConfigDef.Type.INT,
                null,
                ConfigDef.LambdaValidator.with(
                        (name, value) -> {
                            if (value != null) {
                                Range.atLeast(1024).ensureValid(name, value);
                            }
                        },
                        () -> "[1024,...]"),
                Importance.LOW,
                "Largest record",
                "The largest record to send. By default it is `producer.override.max.request.size`, or else 1048576.");
        group.define(
                RecordConfig.ON_OVERSIZE,
                ConfigDef.Type.STRING,
                "fail",
                new EnumValidator<>(RecordConfig.OnOversize.class),
                Importance.LOW,
                "When a record is too large",
                "`fail` stops the task. `reference` sends the row's identity in its place, marked `oversize`.");
    }

    private static void defineFields(ConfigGroup group) {
        group.define(
                RecordConfig.KEY_FIELDS,
                ConfigDef.Type.STRING,
                "",
                PATHS,
                Importance.MEDIUM,
                "Key fields",
                "Keys records by these fields rather than by the database's identity, so that rows which share them stay on one partition.");
        group.define(
                RecordConfig.KEY_UNIQUE,
                ConfigDef.Type.BOOLEAN,
                false,
                new ConfigDef.NonNullValidator(),
                Importance.MEDIUM,
                "Key fields are unique",
                "Whether `key.fields` identify a row. If so, deletes get tombstones, and a row whose key changes leaves its old key with a delete.");
        group.define(
                RecordConfig.FIELDS_INCLUDE,
                ConfigDef.Type.STRING,
                "",
                PATHS,
                Importance.MEDIUM,
                "Fields to include",
                "Sends only these fields, with the row's id and its key fields. A table that no entry applies to sends all.");
        group.define(
                RecordConfig.FIELDS_EXCLUDE,
                ConfigDef.Type.STRING,
                "",
                PATHS,
                Importance.MEDIUM,
                "Fields to exclude",
                "Fields that appear in no part of a record. A path passes through lists, and a step of `*` is any name.");
        group.define(
                RecordConfig.FIELDS_MASK,
                ConfigDef.Type.STRING,
                "",
                new ParsingValidator("[<table>:]<path>:hash or :constant(<text>), separated by commas", Mask::parse),
                Importance.MEDIUM,
                "Fields to mask",
                "Replaces each value at or beneath a path by a constant, or by its HMAC-SHA256 under `fields.mask.secret`.");
        group.define(
                RecordConfig.FIELDS_MASK_SECRET,
                ConfigDef.Type.PASSWORD,
                null,
                null,
                Importance.LOW,
                "Secret for hashes",
                "The key of hashed masks, of 16 characters or more.");
    }

    private static void defineSchemas(ConfigGroup group) {
        group.define(
                RecordConfig.SCHEMA_TYPES,
                ConfigDef.Type.STRING,
                "",
                new ParsingValidator("[<table>:]<path>:<type>, separated by commas", TypeOverrides::parse),
                Importance.MEDIUM,
                "Type overrides",
                "Gives fields a type: `boolean`, `int64`, `float64`, `string`, `decimal(<scale>)`, `timestamp`, `timestamp(s)`, `json` or `map(<type>)`.");
        group.define(
                RecordConfig.SCHEMA_FROZEN,
                ConfigDef.Type.BOOLEAN,
                false,
                new ConfigDef.NonNullValidator(),
                Importance.LOW,
                "Frozen",
                "Stops a schema at its sample and its type overrides. What is new goes to `_rest`, and several tasks can share a table.");
        group.define(
                RecordConfig.SCHEMA_SAMPLE_ROWS,
                ConfigDef.Type.INT,
                1000,
                Range.between(1, 100_000),
                Importance.LOW,
                "Rows in a sample",
                "How many rows a table's first schema is inferred from.");
        group.define(
                RecordConfig.SCHEMA_MAX_FIELDS,
                ConfigDef.Type.INT,
                1000,
                Range.between(10, 5000),
                Importance.LOW,
                "Most fields",
                "The most fields in a topic's schema. A nested object gets at most a third of them. Further ones go to `_rest`, as do those past the bounds on a schema's size, which a value above 1000 raises.");
    }
}
