package io.headwater.runtime.settings;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Table;
import io.headwater.model.TopicRepair;
import io.headwater.offset.SettingsFingerprint;
import io.headwater.offset.SettingsFingerprint.HashedRule;
import io.headwater.offset.SettingsHistory;
import io.headwater.offset.SplitOffset;
import io.headwater.offset.WrittenTables;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.config.SinkFormatConfig;
import io.headwater.record.config.TopicTemplate;
import io.headwater.spi.Database;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Compares the present settings with those that an offset was written under. Runs in the background. */
public final class SettingsChanges {
    private static final String TOPIC_NAMES = "the topics' names";

    private final RecordConfig records;
    private final SettingsFingerprint present;
    private final ReaderCompatibility readers;

    public SettingsChanges(HeadwaterConfig settings, Database database, ReaderCompatibility readers) {
        this.records = readers.records();
        this.readers = readers;
        this.present = settings.shared(SettingsFingerprint.class, () -> Fingerprints.of(settings, records, database));
    }

    /** What the split's offsets are to hold from now on. */
    public SettingsHistory after(SettingsHistory former) {
        return former.followedBy(present);
    }

    /** Whether the topics had other names when this history was stored. */
    public boolean renameTopics(SettingsHistory history) {
        return history.fingerprints().stream().limit(1).anyMatch(former -> !former.namesTopicsLike(present));
    }

    /** Whether an event gives as many records as it did, so that the count of those that were sent still holds. */
    public boolean keepRecordCounts(SettingsHistory history) {
        return history.fingerprints().stream()
                .limit(1)
                .allMatch(former -> countingRules(former).equals(countingRules(present))
                        && former.format()
                                .getOrDefault(RecordConfig.RECORD_SHAPE, "")
                                .equals(present.format().getOrDefault(RecordConfig.RECORD_SHAPE, "")));
    }

    private static Set<HashedRule> countingRules(SettingsFingerprint fingerprint) {
        return fingerprint.rules().stream()
                .filter(rule -> !RecordConfig.HIDING.contains(rule.setting())
                        && !rule.setting().equals(RecordConfig.SCHEMA_TYPES)
                        && !rule.setting().equals(SinkFormatConfig.SCHEMA_NUMBERS)
                        && !rule.setting().equals(SinkFormatConfig.SCHEMA_ROUNDING))
                .collect(Collectors.toSet());
    }

    /**
     * The tables whose topics need a repair. Throws if the topics' readers could not survive the change.
     *
     * @param tables those that last ran under this offset
     * @param shared whether other splits write to the same tables
     */
    public Map<Table, TableChange> since(SplitOffset offset, List<Table> tables, boolean shared) {
        List<SettingsFingerprint> history = offset.metadata().settings().fingerprints();
        if (history.isEmpty() || history.get(0).equals(present)) {
            return Map.of();
        }
        checkFormats(
                history,
                tables,
                shared ? WrittenTables.UNKNOWN : offset.reconciliation().written());
        RuleDifference.RulesByTable rulesOf = new RuleDifference.RulesByTable();
        Map<Table, TableChange> changes = new LinkedHashMap<>();
        Map<Table, RuleDifference> retyped = new LinkedHashMap<>();
        Map<Table, SettingsFingerprint> lastWriters = lastWriters(history, tables);
        for (Table table : tables) {
            SettingsFingerprint former = lastWriters.get(table);
            if (former == null) {
                changes.put(table, new TableChange(TopicRepair.SNAPSHOT, Set.of(TOPIC_NAMES), true));
                continue;
            }
            List<Table> names = records.filters().formerNames(table);
            RuleDifference rules =
                    new RuleDifference(rulesOf.of(former, table, names), rulesOf.of(present, table, names));
            Map<String, TopicRepair> repairs = new TreeMap<>(rules.repairs());
            if (repairs.containsKey(RecordConfig.FIELDS_MASK) || repairs.containsKey(RecordConfig.SCHEMA_TYPES)) {
                retyped.put(table, rules);
            }
            // A topic that is taken up again has missed all changes since, deletes included.
            boolean returns = !former.equals(history.get(0));
            if (returns) {
                repairs.put(TOPIC_NAMES, TopicRepair.SWEEP);
            }
            repairs.values().stream()
                    .reduce(RuleDifference::most)
                    .ifPresent(repair -> changes.put(table, new TableChange(repair, repairs.keySet(), returns)));
        }
        if (records.typed()) {
            readers.checkTypes(retyped);
        }
        return changes;
    }

    private void checkFormats(List<SettingsFingerprint> history, List<Table> tables, WrittenTables written) {
        if (written.equals(WrittenTables.NONE)) {
            return;
        }
        Map<SettingsFingerprint, Optional<String>> examples = new HashMap<>();
        // A table that is excluded or dropped for now may come back to its topic.
        lastWriters(history, List.of(Table.UNKNOWN)).values().forEach(former -> examples.put(former, Optional.empty()));
        lastWriters(history, tables.stream().filter(written::mayContain).toList())
                .forEach((table, former) -> examples.put(former, Optional.of(readers.topic(table))));
        examples.forEach((former, topic) -> readers.checkFormat(former, present, topic));
    }

    /** For each table whose present topic was in use before, the settings under which it last was. */
    private Map<Table, SettingsFingerprint> lastWriters(List<SettingsFingerprint> history, List<Table> tables) {
        Map<Table, SettingsFingerprint> writers = new HashMap<>();
        TopicTemplate now = records.topicTemplate();
        for (SettingsFingerprint former : history) {
            TopicTemplate then = records.topicTemplate(former.template());
            tables.stream()
                    .filter(table -> then.topic(former.prefix(), table).equals(now.topic(present.prefix(), table)))
                    .forEach(table -> writers.putIfAbsent(table, former));
        }
        return writers;
    }
}
