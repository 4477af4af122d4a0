package io.headwater.record.config;

import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Operation;
import io.headwater.record.filter.FieldFilter;
import io.headwater.record.filter.FieldRule;
import io.headwater.record.filter.Mask;
import io.headwater.spi.layout.LayoutName;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds record settings that conflict with each other. */
record RecordConfigCheck(
        HeadwaterConfig settings,
        RecordConfig records,
        List<FieldRule> keys,
        List<FieldRule> exclude,
        List<FieldRule> masks) {
    private static final String BYTES_CONVERTER = "org.apache.kafka.connect.converters.ByteArrayConverter";
    private static final int SHORTEST_SECRET = 16;

    List<ConfigProblem> problems() {
        List<ConfigProblem> problems = new ArrayList<>();
        if (records.layout() == LayoutName.HEADWATER) {
            checkFormat(problems);
            checkShape(problems);
            checkKeys(problems);
            problems.addAll(records.sink().problems(records));
        } else {
            problems.addAll(new PeerLayoutCheck(settings, records).problems());
        }
        problems.addAll(records.transactions().problems());
        problems.addAll(records.outbox().problems());
        if (records.filters().rules().include().stream()
                .anyMatch(rule -> rule.path().contains(FieldRule.ANY_DEPTH))) {
            problems.add(
                    new ConfigProblem(
                            RecordConfig.FIELDS_INCLUDE,
                            "With **, every object could lead to an included field, so the names of all would be sent. Write out the paths."));
        }
        checkRules(problems, RecordConfig.FIELDS_EXCLUDE, exclude);
        checkRules(problems, RecordConfig.FIELDS_MASK, masks);
        if (masks.stream().anyMatch(Mask::hashes)
                && settings.secret(RecordConfig.FIELDS_MASK_SECRET).length() < SHORTEST_SECRET) {
            problems.add(new ConfigProblem(
                    RecordConfig.FIELDS_MASK_SECRET,
                    "A hash with no secret, or a short one, can be undone by guessing. Set fields.mask.secret to "
                            + SHORTEST_SECRET + " or more random characters."));
        }
        if (records.maxBytes() > producerLimit()) {
            problems.add(new ConfigProblem(
                    RecordConfig.RECORD_MAX_BYTES,
                    "The producer would refuse a record this large. Remove record.max.bytes, or raise "
                            + RecordConfig.PRODUCER_LIMIT + " to match."));
        }
        return problems;
    }

    /** The worker's own limit cannot be seen. It is taken to be Kafka's default where a refused record would be dropped. */
    private int producerLimit() {
        boolean drops = records.original("errors.tolerance").equalsIgnoreCase("all");
        return Objects.requireNonNullElse(
                records.producerLimit(), drops ? RecordConfig.DEFAULT_PRODUCER_LIMIT : Integer.MAX_VALUE);
    }

    private void checkFormat(List<ConfigProblem> problems) {
        if (records.typed() == records.isBytes("value.converter")) {
            problems.add(new ConfigProblem(
                    RecordConfig.RECORD_FORMAT,
                    records.typed()
                            ? "ByteArrayConverter cannot write typed records. Set record.format=json, or choose another value.converter."
                            : "record.format=json gives bytes. Add value.converter=" + BYTES_CONVERTER
                                    + " to this connector's config."));
        }
        if (records.isBytes("key.converter")) {
            problems.add(new ConfigProblem(
                    RecordConfig.RECORD_FORMAT,
                    "Keys are Structs or text in every format, which ByteArrayConverter cannot write. "
                            + "Choose another key.converter, such as org.apache.kafka.connect.json.JsonConverter."));
        }
        if (!records.typed() && !settings.text(RecordConfig.SCHEMA_TYPES).isEmpty()) {
            problems.add(
                    new ConfigProblem(
                            RecordConfig.SCHEMA_TYPES,
                            "record.format=json has no schema whose types could be overridden. Remove schema.types, or set record.format=typed."));
        }
    }

    private void checkShape(List<ConfigProblem> problems) {
        if (records.flat() && settings.updates().hasChanges()) {
            problems.add(new ConfigProblem(
                    RecordConfig.RECORD_SHAPE,
                    "A flat row has no place for its changes. Set updates=whole, or record.shape=envelope."));
        }
        if (records.flat() && settings.onDrop() == HeadwaterConfig.OnDrop.TRUNCATE) {
            problems.add(
                    new ConfigProblem(
                            RecordConfig.RECORD_SHAPE,
                            "A flat row cannot say that a table was dropped. Choose another on.drop, or record.shape=envelope."));
        }
    }

    private void checkKeys(List<ConfigProblem> problems) {
        if (keys.isEmpty() && records.keyUnique()) {
            problems.add(new ConfigProblem(
                    RecordConfig.KEY_UNIQUE, "key.unique describes key.fields. Set those, or remove it."));
        }
        if (records.keyUnique()
                && !settings.operations().containsAll(List.of(Operation.CREATE, Operation.UPDATE, Operation.DELETE))) {
            problems.add(new ConfigProblem(
                    RecordConfig.KEY_UNIQUE,
                    "Under key.unique an update that changes the key is a delete and a"
                            + " create, so it needs all three operations. Remove operations, or key.unique."));
        }
        if (keys.stream().anyMatch(FieldRule::hasWildcard)) {
            problems.add(new ConfigProblem(RecordConfig.KEY_FIELDS, "Name each key field in full, without *."));
        }
        if (!keys.isEmpty()
                && !records.keyUnique()
                && records.flat()
                && settings.operations().contains(Operation.DELETE)) {
            problems.add(
                    new ConfigProblem(
                            RecordConfig.KEY_FIELDS,
                            "A flat delete is a tombstone, which would remove every row that shares its key fields. Set "
                                    + "key.unique=true if they identify a row; else record.shape=envelope, or operations=create,update."));
        }
    }

    /** Rules for different tables, and a table's own shard or partition key, are checked when the table is read. */
    private void checkRules(List<ConfigProblem> problems, String setting, List<FieldRule> rules) {
        for (FieldRule rule : rules) {
            FieldFilter alone = new FieldFilter(List.of(), List.of(), List.of(rule), List.of(), "");
            Stream<List<String>> keyed = keys.stream()
                    .filter(key -> key.table() == null
                            || rule.table() == null
                            || key.table().globs().equals(rule.table().globs()))
                    .map(FieldRule::path);
            Stream.concat(settings.dialect().ownFields().stream().map(List::of), keyed)
                    .filter(path -> FieldRule.isWildcard(rule.path().get(0)) ? alone.hides(path) : alone.touches(path))
                    .findFirst()
                    .ifPresent(path -> problems.add(new ConfigProblem(
                            setting,
                            "The entry " + rule.dotted() + " would alter " + String.join(".", path)
                                    + ", which identifies or keys a record. Remove or narrow the entry.")));
        }
    }
}
