package io.headwater.record.outbox;

import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;

import io.headwater.config.ConfigGroup;
import io.headwater.config.ConfigProblems;
import io.headwater.config.Globs;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ParsingValidator;
import io.headwater.config.TableMatcher;
import io.headwater.model.Operation;
import io.headwater.model.ShapingRule;
import io.headwater.model.Table;
import java.util.List;
import org.apache.kafka.common.config.ConfigDef;

/** The settings that say which tables are outboxes, and how their events are read. Safe on any thread. */
public record OutboxConfig(HeadwaterConfig settings, TableMatcher tables) {
    public static final String TABLES = "outbox.tables";
    static final String TOPIC = "outbox.topic";
    static final String ID = "outbox.field.id";
    static final String KEY = "outbox.field.key";
    static final String TYPE = "outbox.field.type";
    static final String PAYLOAD = "outbox.field.payload";
    static final String MARK = "outbox.field.mark";
    static final String DEAD_LETTERS = "outbox.dead.letter.topic";
    static final String SNAPSHOT = "outbox.snapshot";

    public OutboxConfig(HeadwaterConfig settings) {
        this(settings, TableMatcher.parse(settings.text(TABLES)));
    }

    public static void define(ConfigDef definition) {
        ConfigGroup group = new ConfigGroup(definition, "Outbox");
        group.text(TABLES, "", MEDIUM, "Outbox tables")
                .valid(Globs.VALID)
                .doc(
                        "Globs for the captured tables whose inserts are events. Their updates and deletes send nothing. Neo4j does not log a node that one transaction both creates and deletes, so there delete an event in a later one.");
        group.text(TOPIC, OutboxTopic.DEFAULT, MEDIUM, "Topic of an event")
                .valid(new ParsingValidator("a topic name, with any of ${prefix} and ${<field>}", OutboxTopic::new))
                .doc("Names an event's topic. It must begin with fixed text or `${prefix}`.");
        field(group, KEY, "aggregateid", "Key field").doc("The field that is the record's key.");
        field(group, PAYLOAD, "payload", "Payload field").doc("The field that is the record's value.");
        field(group, ID, "id", "Id field")
                .doc("The field for the header `id`. An event without it gives the row's own id.");
        field(group, TYPE, "type", "Type field").doc("The field for the header `type`, if an event has it.");
        group.text(MARK, "", LOW, "Marking field")
                .doc("For a table that holds other rows too: only inserts that have this field are events.");
        group.text(DEAD_LETTERS, "", LOW, "Topic of malformed events")
                .valid(new ParsingValidator("a topic name", OutboxTopic::checkName))
                .doc(
                        "Gets a malformed event's whole row, with the cause in the header `error`. Without it the task stops.");
        group.flag(SNAPSHOT, LOW, "Snapshot outbox tables")
                .doc(
                        "Whether a snapshot sends an outbox's rows as events. Those come in no order, and may be repeats.");
    }

    private static ConfigGroup.Setting field(ConfigGroup group, String setting, String name, String title) {
        return group.text(setting, name, LOW, title)
                .valid(ConfigDef.CompositeValidator.of(
                        new ConfigDef.NonNullValidator(), new ConfigDef.NonEmptyString()));
    }

    public boolean isEmpty() {
        return tables.isEmpty();
    }

    public boolean has(Table table) {
        return !tables.isEmpty() && !table.equals(Table.UNKNOWN) && tables.matches(table);
    }

    /** Whether events are told from other rows by this top-level field, which must then be read even if it is hidden. */
    public boolean isMark(String field) {
        return !isEmpty() && text(MARK).equals(field);
    }

    /** A scan cannot tell the order of commits, nor which events the feed has sent. */
    public boolean skipsSnapshotOf(Table table) {
        return has(table) && !settings.getBoolean(SNAPSHOT);
    }

    /** The entries that match none of these tables. */
    public List<String> unmatched(List<Table> captured) {
        return tables.globs().stream()
                .filter(glob -> captured.stream().noneMatch(TableMatcher.parse(glob)::matches))
                .toList();
    }

    /** A table's own topic falls behind while the table is an outbox. */
    public List<ShapingRule> shapingRules() {
        return tables.globs().stream()
                .map(glob -> ShapingRule.ofChanges(TABLES, glob, "outbox", true))
                .toList();
    }

    public void check(ConfigProblems problems) {
        refuseIf(
                !settings.operations().contains(Operation.CREATE),
                "Events are inserts. Add create to operations.",
                problems);
        refuseIf(
                settings.onPositionLost() == HeadwaterConfig.OnPositionLost.SNAPSHOT,
                "No snapshot can make up for events that were missed. Set on.position.lost=fail.",
                problems);
    }

    /** For a condition under which events would be lost. The reason ends in a fix. */
    public void refuseIf(boolean condition, String reason, ConfigProblems problems) {
        problems.addIf(condition && !isEmpty(), TABLES, reason + " Or remove outbox.tables.");
    }

    String text(String setting) {
        return settings.text(setting);
    }
}
