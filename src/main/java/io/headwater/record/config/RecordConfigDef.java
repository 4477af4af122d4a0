package io.headwater.record.config;

import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;

import io.headwater.config.ConfigGroup;
import io.headwater.config.ParsingValidator;
import io.headwater.record.filter.FieldRule;
import io.headwater.record.filter.Mask;
import io.headwater.record.outbox.OutboxConfig;
import io.headwater.record.schema.TypeOverrides;
import io.headwater.record.transaction.TransactionConfig;
import io.headwater.spi.layout.LayoutName;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Range;

/** Defines the settings that {@link RecordConfig} reads. */
public final class RecordConfigDef {
    private static final ParsingValidator PATHS =
            new ParsingValidator("[<table>:]<path>, separated by commas", FieldRule::parsePaths);

    private RecordConfigDef() {}

    public static void define(ConfigDef definition) {
        defineRecords(new ConfigGroup(definition, "Records"));
        defineFields(new ConfigGroup(definition, "Keys and fields"));
        defineSchemas(new ConfigGroup(definition, "Typed schemas"));
        SinkFormatConfig.define(definition);
        OutboxConfig.define(definition);
    }

    private static void defineRecords(ConfigGroup group) {
        group.text(RecordConfig.TOPIC_PREFIX, ConfigDef.NO_DEFAULT_VALUE, HIGH, "Topic prefix")
                .valid(ConfigDef.CompositeValidator.of(
                        new ConfigDef.NonNullValidator(),
                        new ParsingValidator("letters, digits, '.', '_' and '-'", TopicTemplate::checkPrefix)))
                .doc("Begins the name of every topic. Each connector needs its own.");
        group.text(RecordConfig.TOPIC_TEMPLATE, TopicTemplate.DEFAULT, LOW, "Topic template")
                .valid(new ParsingValidator(
                        "a topic name, with any of ${prefix}, ${database} and ${table}", TopicTemplate::new))
                .doc(
                        "Names a table's topic. Without `${database}` or `${table}`, tables share a topic, and keys get that part as a field.");
        group.choice(RecordConfig.RECORD_LAYOUT, LayoutName.HEADWATER, MEDIUM, "Layout")
                .doc(
                        "Whose keys and values to write: Headwater's own, those of the database maker's `official` connector, or for MongoDB those of `debezium`.");
        group.choice(RecordConfig.RECORD_FORMAT, RecordConfig.RecordFormat.TYPED, HIGH, "Format")
                .doc(
                        "`typed` gives Structs under an inferred schema, for any converter. `json` gives ready bytes, and needs ByteArrayConverter as this connector's `value.converter`.");
        group.choice(RecordConfig.RECORD_SHAPE, RecordConfig.RecordShape.ENVELOPE, MEDIUM, "Shape")
                .doc(
                        "`envelope` gives `before`, `after`, `op` and `source`. `row` gives the row alone, or a tombstone for a delete, with the operation and the source in headers.");
        group.integer(RecordConfig.RECORD_MAX_BYTES, null, LOW, "Largest record")
                .valid(ConfigDef.LambdaValidator.with(
                        (name, value) -> {
                            if (value != null) {
                                Range.atLeast(1024).ensureValid(name, value);
                            }
                        },
                        () -> "[1024,...]"))
                .doc(
                        "The largest record to send. By default it is `producer.override.max.request.size`, or else 1048576.");
        group.choice(RecordConfig.ON_OVERSIZE, RecordConfig.OnOversize.FAIL, LOW, "When a record is too large")
                .doc("`fail` stops the task. `reference` sends the row's identity in its place, marked `oversize`.");
        TransactionConfig.define(group);
    }

    private static void defineFields(ConfigGroup group) {
        group.text(RecordConfig.KEY_FIELDS, "", MEDIUM, "Key fields")
                .valid(PATHS)
                .doc(
                        "Keys records by these fields rather than by the database's identity, so that rows which share them stay on one partition.");
        group.flag(RecordConfig.KEY_UNIQUE, MEDIUM, "Key fields are unique")
                .doc(
                        "Whether `key.fields` identify a row. If so, deletes get tombstones, and a row whose key changes leaves its old key with a delete.");
        group.text(RecordConfig.FIELDS_INCLUDE, "", MEDIUM, "Fields to include")
                .valid(PATHS)
                .doc(
                        "Sends only these fields, with the row's id and its key fields. A table that no entry applies to sends all.");
        group.text(RecordConfig.FIELDS_EXCLUDE, "", MEDIUM, "Fields to exclude")
                .valid(PATHS)
                .doc(
                        "Fields that appear in no part of a record. A path passes through lists, a step of `*` is any name, and `**.ssn` is `ssn` at any depth.");
        group.text(RecordConfig.FIELDS_MASK, "", MEDIUM, "Fields to mask")
                .valid(new ParsingValidator(
                        "[<table>:]<path>:hash or :constant(<text>), separated by commas", Mask::parse))
                .doc(
                        "Replaces each value at or beneath a path by a constant, or by its HMAC-SHA256 under `fields.mask.secret`.");
        group.password(RecordConfig.FIELDS_MASK_SECRET, null, LOW, "Secret for hashes")
                .doc("The key of hashed masks, of 16 characters or more.");
    }

    private static void defineSchemas(ConfigGroup group) {
        group.text(RecordConfig.SCHEMA_TYPES, "", MEDIUM, "Type overrides")
                .valid(new ParsingValidator("[<table>:]<path>:<type>, separated by commas", TypeOverrides::parse))
                .doc(
                        "Gives fields a type: `boolean`, `int64`, `float64`, `string`, `decimal(<scale>)`, `timestamp`, `timestamp(s)`, `json` or `map(<type>)`.");
        group.flag(RecordConfig.SCHEMA_FROZEN, LOW, "Frozen")
                .doc(
                        "Stops a schema at its sample and its type overrides. What is new goes to `_rest`, and several tasks can share a table.");
        group.integer(RecordConfig.SCHEMA_SAMPLE_ROWS, 1000, LOW, "Rows in a sample")
                .valid(Range.between(1, 100_000))
                .doc("How many rows a table's first schema is inferred from.");
        group.integer(RecordConfig.SCHEMA_MAX_FIELDS, 1000, LOW, "Most fields")
                .valid(Range.between(10, 5000))
                .doc(
                        "The most fields in a topic's schema. A nested object gets at most a third of them. Further ones go to `_rest`, as do those past the bounds on a schema's size, which a value above 1000 raises.");
    }
}
