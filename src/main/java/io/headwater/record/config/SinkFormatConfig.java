package io.headwater.record.config;

import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;

import io.headwater.config.ConfigGroup;
import io.headwater.config.ConfigProblems;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ParsingValidator;
import io.headwater.record.schema.ColumnRules;
import io.headwater.record.schema.TypeOverrides;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;

/** The settings that make Headwater's own records suit a sink connector that reads them, such as a JDBC sink. */
public record SinkFormatConfig(HeadwaterConfig settings) {
    public static final String KEY_FORMAT = "key.format";
    public static final String JSON_TYPES = "json.types";
    public static final String SCHEMA_NESTED = "schema.nested";
    public static final String SCHEMA_DECIMALS = "schema.decimals";
    public static final String SCHEMA_NUMBERS = "schema.numbers";
    public static final String SCHEMA_ROUNDING = "schema.rounding";

    public enum KeyFormat {
        IDENTITY,
        PRIMARY,
        JSON
    }

    enum JsonTypes {
        RELAXED,
        EXACT
    }

    enum Nested {
        STRUCT,
        JSON
    }

    enum Numbers {
        INFERRED,
        SUMMABLE
    }

    enum Rounding {
        NONE(RoundingMode.UNNECESSARY),
        HALF_EVEN(RoundingMode.HALF_EVEN),
        HALF_UP(RoundingMode.HALF_UP);

        private final RoundingMode mode;

        Rounding(RoundingMode mode) {
            this.mode = mode;
        }
    }

    static void define(ConfigDef definition) {
        ConfigGroup group = new ConfigGroup(definition, "Sinks");
        group.choice(KEY_FORMAT, KeyFormat.IDENTITY, MEDIUM, "Key format")
                .doc(
                        "`primary` gives `_key` and `_key_scope`, which a table can take as its primary key. `json` gives the identifying fields as JSON text, and needs StringConverter as this connector's `key.converter`.");
        group.choice(SCHEMA_NESTED, Nested.STRUCT, MEDIUM, "Objects and lists")
                .doc(
                        "`json` makes objects and lists JSON text, so that a row is plain columns, with names and values that a SQL database accepts.");
        group.text(SCHEMA_DECIMALS, ColumnRules.TEXT, MEDIUM, "Decimals")
                .valid(ConfigDef.CompositeValidator.of(
                        new ConfigDef.NonNullValidator(),
                        new ParsingValidator(
                                "text, float64 or decimal(<precision>,<scale>)", ColumnRules::parseDecimals)))
                .doc("The type of every Decimal128.");
        group.choice(SCHEMA_NUMBERS, Numbers.INFERRED, MEDIUM, "Numbers")
                .doc(
                        "`summable` keeps all the numbers of a key in one field. Integers get the type of `schema.decimals`, since a fraction may follow, and a number that does not fit stops the task.");
        group.choice(SCHEMA_ROUNDING, Rounding.NONE, LOW, "Rounding")
                .doc(
                        "Rounds numbers to fit `schema.decimals`, and the decimals of `schema.types`. Under `none` such a number goes to a sibling.");
        group.choice(JSON_TYPES, JsonTypes.RELAXED, LOW, "Types in JSON")
                .doc(
                        "`exact` writes a MongoDB int64 as `{\"$numberLong\": \"5\"}` in `json` records, so that every BSON type can be read back.");
    }

    public KeyFormat keyFormat() {
        return settings.choice(KEY_FORMAT, KeyFormat.class);
    }

    /** By setting, the choices that a topic's readers depend on. */
    public Map<String, String> formats() {
        return Map.of(
                KEY_FORMAT, settings.spelling(KEY_FORMAT),
                JSON_TYPES, settings.spelling(JSON_TYPES),
                SCHEMA_NESTED, settings.spelling(SCHEMA_NESTED),
                SCHEMA_DECIMALS, decimals());
    }

    public RoundingMode rounding() {
        return settings.choice(SCHEMA_ROUNDING, Rounding.class).mode;
    }

    public boolean summable() {
        return settings.choice(SCHEMA_NUMBERS, Numbers.class) == Numbers.SUMMABLE;
    }

    /** Whether rows and keys are those of a SQL table, which a sink names after the topic. */
    boolean makesTables() {
        return plain() && keyFormat() == KeyFormat.PRIMARY;
    }

    public boolean exactJson() {
        return settings.choice(JSON_TYPES, JsonTypes.class) == JsonTypes.EXACT;
    }

    /** Under {@code key.format=primary}, no column gets one of the names in {@code keyColumns}. */
    public ColumnRules columns(List<String> keyColumns) {
        boolean protobuf = settings.original("value.converter").matches(".*Protobuf(Converter)?");
        List<String> reserved = keyFormat() == KeyFormat.PRIMARY ? keyColumns : List.of();
        return new ColumnRules(plain(), summable(), protobuf, decimals(), rounding(), reserved);
    }

    /** Those of these settings that have another value than their default. */
    List<String> inUse() {
        List<String> used = new ArrayList<>(
                settings.changed(KEY_FORMAT, JSON_TYPES, SCHEMA_NESTED, SCHEMA_NUMBERS, SCHEMA_ROUNDING));
        if (!decimals().equals(ColumnRules.TEXT)) {
            used.add(SCHEMA_DECIMALS);
        }
        return used;
    }

    void check(RecordConfig records, ConfigProblems problems) {
        List<String> ofOtherFormat = records.typed()
                ? List.of(JSON_TYPES)
                : List.of(SCHEMA_NESTED, SCHEMA_DECIMALS, SCHEMA_NUMBERS, SCHEMA_ROUNDING);
        ofOtherFormat.stream()
                .filter(inUse()::contains)
                .forEach(setting -> problems.add(
                        setting,
                        setting + " has no effect on these records. Remove it, or set record.format="
                                + (records.typed() ? "json." : "typed.")));
        problems.addIf(
                plain() && records.rulesOf(RecordConfig.SCHEMA_TYPES).stream().anyMatch(TypeOverrides::nests),
                RecordConfig.SCHEMA_TYPES,
                "Under schema.nested=json an object is JSON text, so it is no map, and its fields have no types. Remove those entries.");
        problems.addIf(
                records.typed() && summable() && !ColumnRules.holdsIntegers(decimals()),
                SCHEMA_DECIMALS,
                "Under schema.numbers=summable integers get this type, so it needs 19 digits before the point, and some after it. Use decimal(38,18).");
        checkKeyFormat(records, problems);
    }

    private void checkKeyFormat(RecordConfig records, ConfigProblems problems) {
        problems.addIf(
                keyFormat() != KeyFormat.IDENTITY && settings.onDrop() == HeadwaterConfig.OnDrop.TRUNCATE,
                KEY_FORMAT,
                "A truncate record belongs to no row, so it has no such key, and it can overtake the rows of other partitions. Use on.drop=delete.");
        problems.addIf(
                keyFormat() == KeyFormat.PRIMARY && records.mayShareKeys(),
                KEY_FORMAT,
                "A primary key identifies a row. Set key.unique=true if key.fields do, or remove them.");
        problems.addIf(
                keyFormat() == KeyFormat.JSON && (records.hasKeyFields() || records.mergesTables()),
                KEY_FORMAT,
                "A JSON key holds a row's identity alone. Remove key.fields, and give topic.template both ${database} and ${table}.");
        problems.addIf(
                keyFormat() == KeyFormat.JSON
                        && !settings.original("key.converter").matches("(.*\\.)?String(Converter)?"),
                KEY_FORMAT,
                "key.format=json gives text. Add key.converter=org.apache.kafka.connect.storage.StringConverter to this connector's config.");
    }

    private boolean plain() {
        return settings.choice(SCHEMA_NESTED, Nested.class) == Nested.JSON;
    }

    private String decimals() {
        return ColumnRules.parseDecimals(settings.text(SCHEMA_DECIMALS));
    }
}
