package io.headwater.record.config;

import io.headwater.config.ConfigProblem;
import io.headwater.config.ConfigProblems;
import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Operation;
import io.headwater.record.filter.FieldFilter;
import io.headwater.record.filter.FieldRule;
import io.headwater.record.filter.FieldRules;
import io.headwater.record.filter.Mask;
import io.headwater.spi.layout.LayoutName;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds record settings that conflict with each other. */
record RecordConfigCheck(HeadwaterConfig settings, RecordConfig records) {
    private static final String BYTES_CONVERTER = "org.apache.kafka.connect.converters.ByteArrayConverter";
    private static final int SHORTEST_SECRET = 16;

    List<ConfigProblem> problems() {
        ConfigProblems problems = new ConfigProblems();
        if (records.layout() == LayoutName.HEADWATER) {
            checkFormat(problems);
            checkShape(problems);
            checkKeys(problems);
            records.sink().check(records, problems);
        } else {
            new PeerLayoutCheck(settings, records).check(problems);
        }
        records.transactions().check(problems);
        records.outbox().check(problems);
        problems.addIf(
                rules().include().stream().anyMatch(rule -> rule.path().contains(FieldRule.ANY_DEPTH)),
                RecordConfig.FIELDS_INCLUDE,
                "With **, every object could lead to an included field, so the names of all would be sent. Write out the paths.");
        checkRules(problems, RecordConfig.FIELDS_EXCLUDE);
        checkRules(problems, RecordConfig.FIELDS_MASK);
        problems.addIf(
                rules().masks().stream().anyMatch(Mask::hashes)
                        && settings.secret(RecordConfig.FIELDS_MASK_SECRET).length() < SHORTEST_SECRET,
                RecordConfig.FIELDS_MASK_SECRET,
                "A hash with no secret, or a short one, can be undone by guessing. Set fields.mask.secret to "
                        + SHORTEST_SECRET + " or more random characters.");
        problems.addIf(
                records.maxBytes() > producerLimit(),
                RecordConfig.RECORD_MAX_BYTES,
                "The producer would refuse a record this large. Remove record.max.bytes, or raise "
                        + RecordConfig.PRODUCER_LIMIT + " to match.");
        return problems.list();
    }

    /** The worker's own limit cannot be seen. It is taken to be Kafka's default where a refused record would be dropped. */
    private int producerLimit() {
        boolean drops = settings.original("errors.tolerance").equalsIgnoreCase("all");
        return Objects.requireNonNullElse(
                records.producerLimit(), drops ? RecordConfig.DEFAULT_PRODUCER_LIMIT : Integer.MAX_VALUE);
    }

    private void checkFormat(ConfigProblems problems) {
        problems.addIf(
                records.typed() == records.isBytes("value.converter"),
                RecordConfig.RECORD_FORMAT,
                records.typed()
                        ? "ByteArrayConverter cannot write typed records. Set record.format=json, or choose another value.converter."
                        : "record.format=json gives bytes. Add value.converter=" + BYTES_CONVERTER
                                + " to this connector's config.");
        problems.addIf(
                records.isBytes("key.converter"),
                RecordConfig.RECORD_FORMAT,
                "Keys are Structs or text in every format, which ByteArrayConverter cannot write. "
                        + "Choose another key.converter, such as org.apache.kafka.connect.json.JsonConverter.");
        problems.addIf(
                !records.typed() && !settings.text(RecordConfig.SCHEMA_TYPES).isEmpty(),
                RecordConfig.SCHEMA_TYPES,
                "record.format=json has no schema whose types could be overridden. Remove schema.types, or set record.format=typed.");
    }

    private void checkShape(ConfigProblems problems) {
        problems.addIf(
                records.flat() && settings.updates().hasChanges(),
                RecordConfig.RECORD_SHAPE,
                "A flat row has no place for its changes. Set updates=whole, or record.shape=envelope.");
        problems.addIf(
                records.flat() && settings.onDrop() == HeadwaterConfig.OnDrop.TRUNCATE,
                RecordConfig.RECORD_SHAPE,
                "A flat row cannot say that a table was dropped. Choose another on.drop, or record.shape=envelope.");
    }

    private void checkKeys(ConfigProblems problems) {
        problems.addIf(
                !records.hasKeyFields() && records.keyUnique(),
                RecordConfig.KEY_UNIQUE,
                "key.unique describes key.fields. Set those, or remove it.");
        problems.addIf(
                records.keyUnique() && !settings.operations().containsAll(Operation.WRITES),
                RecordConfig.KEY_UNIQUE,
                "Under key.unique an update that changes the key is a delete and a"
                        + " create, so it needs all three operations. Remove operations, or key.unique.");
        problems.addIf(
                rules().keys().stream().anyMatch(FieldRule::hasWildcard),
                RecordConfig.KEY_FIELDS,
                "Name each key field in full, without *.");
        problems.addIf(
                records.mayShareKeys()
                        && records.flat()
                        && settings.operations().contains(Operation.DELETE),
                RecordConfig.KEY_FIELDS,
                "A flat delete is a tombstone, which would remove every row that shares its key fields. Set "
                        + "key.unique=true if they identify a row; else record.shape=envelope, or operations=create,update.");
    }

    /** Rules for different tables, and a table's own shard or partition key, are checked when the table is read. */
    private void checkRules(ConfigProblems problems, String setting) {
        for (FieldRule rule : records.rulesOf(setting)) {
            FieldFilter alone = new FieldFilter(List.of(), List.of(), List.of(rule), List.of(), "");
            Stream<List<String>> keyed = rules().keys().stream()
                    .filter(key -> key.table() == null
                            || rule.table() == null
                            || key.table().globs().equals(rule.table().globs()))
                    .map(FieldRule::path);
            Stream.concat(settings.dialect().ownFields().stream().map(List::of), keyed)
                    .filter(path -> FieldRule.isWildcard(rule.path().get(0)) ? alone.hides(path) : alone.touches(path))
                    .findFirst()
                    .ifPresent(path -> problems.add(
                            setting,
                            "The entry " + rule.dotted() + " would alter " + String.join(".", path)
                                    + ", which identifies or keys a record. Remove or narrow the entry."));
        }
    }

    private FieldRules rules() {
        return records.filters().rules();
    }
}
