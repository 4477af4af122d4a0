package io.headwater.runtime.settings;

import io.headwater.config.EnumValidator;
import io.headwater.config.HeadwaterConfig;
import io.headwater.model.ShapingRule;
import io.headwater.model.TopicRepair;
import io.headwater.model.value.Hash;
import io.headwater.offset.SettingsFingerprint;
import io.headwater.offset.SettingsFingerprint.HashedRule;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.config.SinkFormatConfig;
import io.headwater.record.config.TopicTemplate;
import io.headwater.record.filter.FieldRule;
import io.headwater.record.filter.Mask;
import io.headwater.record.schema.TypeOverrides;
import io.headwater.spi.Database;
import io.headwater.spi.layout.PeerLayout;
import io.headwater.spi.optional.ShapingSettings;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Works out the fingerprint of the present settings. Offsets hold it, so a release that gave the same settings another
 * one would snapshot every table.
 */
final class Fingerprints {
    private static final int HASH_BYTES = 6;

    /** A fingerprint leaves these choices out, so that it stays the same where a release only adds a setting. */
    private static final Map<String, String> IMPLIED = Map.of(
            RecordConfig.RECORD_LAYOUT, "headwater",
            SinkFormatConfig.KEY_FORMAT, "identity",
            SinkFormatConfig.JSON_TYPES, "relaxed",
            SinkFormatConfig.SCHEMA_NESTED, "struct",
            SinkFormatConfig.SCHEMA_DECIMALS, "text");

    private Fingerprints() {}

    /** The choices of format, with those that are implied. */
    static Map<String, String> wholeFormat(SettingsFingerprint fingerprint) {
        Map<String, String> format = new TreeMap<>(IMPLIED);
        format.putAll(fingerprint.format());
        return format;
    }

    static SettingsFingerprint of(HeadwaterConfig settings, RecordConfig records, Database database) {
        List<HashedRule> rules = new ArrayList<>();
        records.fieldRules()
                .forEach((setting, entries) -> entries.forEach(entry -> rules.add(hashed(setting, entry, records))));
        List<ShapingRule> others =
                new ArrayList<>(ShapingRule.ofWithheld(HeadwaterConfig.OPERATIONS, "", settings.operations()));
        if (settings.updates() == HeadwaterConfig.Updates.CHANGES) {
            others.add(ShapingRule.ofChanges(HeadwaterConfig.UPDATES, "", "changes", false));
        }
        if (records.sink().rounding() != RoundingMode.UNNECESSARY) {
            others.add(ShapingRule.ofFields(
                    SinkFormatConfig.SCHEMA_ROUNDING,
                    "",
                    records.sink().rounding().name()));
        }
        if (records.sink().summable()) {
            // The snapshot stops at any number that went to a sibling before.
            others.add(new ShapingRule(
                    SinkFormatConfig.SCHEMA_NUMBERS,
                    "",
                    "summable",
                    TopicRepair.SNAPSHOT,
                    TopicRepair.NONE,
                    List.of()));
        }
        others.addAll(records.outbox().shapingRules());
        Map<String, String> format = format(records);
        if (database instanceof ShapingSettings own) {
            format.putAll(own.formats());
            others.addAll(own.shapingRules());
        }
        others.forEach(rule -> rules.add(
                hashed(rule, rule.conditions().stream().map(Fingerprints::hash).toList())));
        IMPLIED.forEach(format::remove);
        return new SettingsFingerprint(
                records.topicPrefix(), records.topicTemplate().text(), format, List.copyOf(rules));
    }

    private static Map<String, String> format(RecordConfig records) {
        Map<String, String> format = new TreeMap<>(Converters.named(records));
        format.put(RecordConfig.RECORD_LAYOUT, EnumValidator.spelling(records.layout()));
        PeerLayout peer = records.peerLayout();
        if (peer != null) {
            format.putAll(peer.variant());
            return format;
        }
        format.putAll(records.sink().formats());
        format.put(RecordConfig.RECORD_FORMAT, records.typed() ? "typed" : "json");
        format.put(RecordConfig.RECORD_SHAPE, records.flat() ? "row" : "envelope");
        // Keys have a field for each name that the template lacks, even where the topic's name comes out the same.
        TopicTemplate template = records.topicTemplate();
        format.put(
                RecordConfig.TOPIC_TEMPLATE,
                (template.namesDatabase() ? "with" : "without") + " ${database} and "
                        + (template.namesTable() ? "with" : "without") + " ${table}");
        return format;
    }

    private static HashedRule hashed(String setting, FieldRule entry, RecordConfig records) {
        String tables = Objects.toString(entry.table(), "");
        return switch (setting) {
            case RecordConfig.KEY_FIELDS ->
                hashed(ShapingRule.ofKeys(setting, tables, entry.path() + " " + records.keyUnique()), List.of());
            // What a mask makes of one value tells its constant or its secret apart from any other.
            case RecordConfig.FIELDS_MASK -> {
                String masked =
                        Mask.of(entry, records.filters().rules().secret()).of("");
                yield hashed(ShapingRule.ofFields(setting, tables, masked), entry.path());
            }
            case RecordConfig.SCHEMA_TYPES ->
                hashed(ShapingRule.ofFields(setting, tables, TypeOverrides.spelling(entry)), entry.path());
            default -> hashed(ShapingRule.ofFields(setting, tables, entry.dotted()), List.of());
        };
    }

    private static HashedRule hashed(ShapingRule rule, List<String> path) {
        return new HashedRule(
                rule.setting(), rule.tables(), path, hash(rule.meaning()), rule.whenAdded(), rule.whenRemoved());
    }

    private static String hash(String text) {
        return Hash.sha256(text, HASH_BYTES);
    }
}
