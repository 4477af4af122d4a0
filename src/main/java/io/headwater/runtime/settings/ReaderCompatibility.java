package io.headwater.runtime.settings;

import io.headwater.config.ReconcileConfig;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.offset.SettingsFingerprint;
import io.headwater.offset.StoredOffsets;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.filter.FieldFilter;
import io.headwater.record.filter.FieldRule;
import io.headwater.record.schema.StoredTypes;
import io.headwater.replay.TopicClient;
import io.headwater.spi.SplitSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Stops a split whose settings have changed in a way that the readers of its topics could not survive. Blocks. */
public record ReaderCompatibility(
        RecordConfig records,
        ReconcileConfig kafka,
        SplitSource source,
        StoredOffsets offsets,
        Supplier<TopicClient> clients) {
    private static final String WAY_OUT = " No row was sent. Undo the change, or set another topic.prefix: the new"
            + " topics are filled as start.from says, and the old ones are left alone.";

    /** @param example a topic that has rows of the former settings, if one is known */
    void checkFormat(SettingsFingerprint former, SettingsFingerprint present, Optional<String> example) {
        List<String> changes = new ArrayList<>();
        Map<String, String> formerFormat = Fingerprints.wholeFormat(former);
        Fingerprints.wholeFormat(present)
                .forEach((setting, now) -> Optional.ofNullable(formerFormat.get(setting))
                        .or(() -> example.flatMap(topic -> workersConverter(topic, setting, now)))
                        .filter(was -> !Converters.areSame(was, now))
                        .ifPresent(was -> changes.add(setting + " was " + was + ", and is now " + now + ".")));
        if (!changes.isEmpty()) {
            throw SourceException.fatal(String.join(" ", changes)
                    + " The topics would hold records of both kinds, which breaks their readers." + WAY_OUT);
        }
    }

    /** Naming the worker's own converter is no change, so only the topic can tell. */
    private Optional<String> workersConverter(String topic, String setting, String converter) {
        if (!kafka.readsTopics() || !Converters.SETTINGS.contains(setting)) {
            return Optional.empty();
        }
        try (TopicClient client = clients.get()) {
            return Converters.otherWriter(client, topic, setting, converter);
        }
    }

    /** @param tables those whose masks or type overrides have changed */
    void checkTypes(Map<Table, RuleDifference> tables) {
        Map<String, Map<String, Object>> schemas =
                offsets.schemas(tables.keySet().stream().map(this::topic).toList());
        tables.forEach((table, rules) -> Optional.ofNullable(schemas.get(topic(table)))
                .flatMap(schema -> typesAfter(table, rules).firstChange(schema))
                .ifPresent(change -> {
                    throw SourceException.fatal(
                            change + " The readers of " + topic(table) + " would find that field empty." + WAY_OUT);
                }));
    }

    private StoredTypes typesAfter(Table table, RuleDifference rules) {
        List<FieldRule> masks = RuleDifference.paths(rules.former(), RecordConfig.FIELDS_MASK).stream()
                .map(path -> new FieldRule(null, path, ""))
                .toList();
        FieldFilter wasMasked =
                new FieldFilter(List.of(), List.of(), FieldRule.ofEitherReading(table, masks), List.of(), "");
        FieldFilter filter = records.filter(table);
        return new StoredTypes(
                records.typeOverrides(table),
                Set.copyOf(rules.changedPaths(RecordConfig.SCHEMA_TYPES)),
                wasMasked::hides,
                filter::masks,
                () -> source.sample(table, records.sampleRows()).stream()
                        .map(filter::row)
                        .toList());
    }

    String topic(Table table) {
        return records.topicTemplate().topic(records.topicPrefix(), table);
    }
}
