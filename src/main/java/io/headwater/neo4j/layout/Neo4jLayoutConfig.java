package io.headwater.neo4j.layout;

import io.headwater.config.ConfigGroup;
import io.headwater.config.EnumValidator;
import io.headwater.config.Globs;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ParsingValidator;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;

/** The settings that choose among the forms of Neo4j's connector. Their values and defaults are that connector's. */
public record Neo4jLayoutConfig(HeadwaterConfig settings) {
    public static final String PAYLOAD = "neo4j.layout.payload";
    public static final String KEY = "neo4j.layout.key";
    public static final String VALUE = "neo4j.layout.value";

    /** The table of an entry that names none. */
    static final String OTHERS = "";

    enum PayloadMode {
        EXTENDED,
        COMPACT
    }

    enum KeyStrategy {
        WHOLE_VALUE,
        ELEMENT_ID,
        ENTITY_KEYS,
        SKIP
    }

    enum ValueStrategy {
        CHANGE_EVENT,
        ENTITY_EVENT
    }

    public static void define(ConfigDef definition) {
        new ConfigGroup(definition, "Neo4j's official layout")
                .choice(PAYLOAD, PayloadMode.EXTENDED, Importance.LOW, "Payload mode")
                .doc("`extended` wraps each property in one Struct for all types. `compact` uses Connect's own types.")
                .text(KEY, "whole-value", Importance.LOW, "Key strategy")
                .valid(validator(KEY, KeyStrategy.class))
                .doc("A record's key. Only with `element-id` for all tables are the topics reconciled.")
                .text(VALUE, "change-event", Importance.LOW, "Value strategy")
                .valid(validator(VALUE, ValueStrategy.class))
                .doc("The whole change event, or only its `event`, which Neo4j's sink cannot apply.");
    }

    PayloadMode payload() {
        return settings.choice(PAYLOAD, PayloadMode.class);
    }

    Map<String, KeyStrategy> keys() {
        return byTable(KEY, settings.text(KEY), KeyStrategy.class);
    }

    Map<String, ValueStrategy> values() {
        return byTable(VALUE, settings.text(VALUE), ValueStrategy.class);
    }

    private static <E extends Enum<E>> ParsingValidator validator(String setting, Class<E> type) {
        String choices = new EnumValidator<>(type).toString().replace(", ", " or ");
        return new ParsingValidator(
                "[<table>:]" + choices + ", separated by commas", text -> byTable(setting, text, type));
    }

    private static <E extends Enum<E>> Map<String, E> byTable(String setting, String text, Class<E> type) {
        Map<String, E> chosen = new HashMap<>(Map.of(OTHERS, type.getEnumConstants()[0]));
        for (String entry : Globs.parse(text).items()) {
            int colon = entry.lastIndexOf(':');
            chosen.put(
                    entry.substring(0, Math.max(0, colon)).strip(),
                    new EnumValidator<>(type).parse(setting, entry.substring(colon + 1)));
        }
        return chosen;
    }
}
