package io.headwater.mongodb.config;

import io.headwater.config.ConfigGroup;
import io.headwater.config.ConfigProblems;
import io.headwater.config.EnumValidator;
import io.headwater.config.HeadwaterConfig;
import io.headwater.model.ShapingRule;
import io.headwater.record.config.RecordConfig;
import io.headwater.spi.layout.LayoutName;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;

/** The {@code mongodb.layout.*} settings, which choose among the forms of another connector's records. */
public record MongoLayoutConfig(HeadwaterConfig settings) {
    public static final String JSON = "mongodb.layout.json";
    public static final String DOCUMENT_ONLY = "mongodb.layout.document.only";
    public static final String BEFORE = "mongodb.layout.before";
    public static final String TOMBSTONES = "mongodb.layout.tombstones";
    public static final String CONTEXT_HEADERS = "mongodb.layout.context.headers";
    public static final String AVRO_NAMES = "mongodb.layout.avro.names";

    /** The official connector's formatters. */
    public enum JsonFormatter {
        STRICT,
        EXTENDED,
        SIMPLIFIED
    }

    static void define(ConfigDef definition) {
        new ConfigGroup(definition, "MongoDB: other connectors' layouts")
                .choice(JSON, JsonFormatter.STRICT, Importance.LOW, "JSON formatter")
                .doc("For `record.layout=official`: its DefaultJson (`strict`), ExtendedJson or SimplifiedJson.")
                .flag(DOCUMENT_ONLY, Importance.LOW, "Document only")
                .doc("For `record.layout=official`: the value is the document, not the change event.")
                .flag(BEFORE, Importance.LOW, "Pre-images")
                .doc(
                        "For `record.layout=debezium` or `official`: updates and deletes show the old document, where the collection keeps it.")
                .flag(TOMBSTONES, true, Importance.LOW, "Tombstones")
                .doc(
                        "For `record.layout=debezium`, and for `mongodb.layout.document.only`: whether a delete gets a tombstone.")
                .flag(CONTEXT_HEADERS, true, Importance.LOW, "Context headers")
                .doc("For `record.layout=debezium`: whether records have its four `__debezium.context` headers.")
                .flag(AVRO_NAMES, Importance.LOW, "Names for Avro")
                .doc(
                        "For `record.layout=debezium`: makes the names of schemas legal in Avro, as `schema.name.adjustment.mode=avro` does.");
    }

    public LayoutName name() {
        return settings.choice(RecordConfig.RECORD_LAYOUT, LayoutName.class);
    }

    public JsonFormatter formatter() {
        return settings.choice(JSON, JsonFormatter.class);
    }

    public boolean is(String flag) {
        return settings.getBoolean(flag);
    }

    /** Whether a record shows an update's changed paths, also beside the whole document. */
    boolean describesUpdates() {
        return name() != LayoutName.HEADWATER && !is(DOCUMENT_ONLY);
    }

    /** A topic that was written without tombstones gets those that it lacks once they are on. */
    public Stream<ShapingRule> shapingRules() {
        boolean withholds = !is(TOMBSTONES) && (name() == LayoutName.DEBEZIUM || is(DOCUMENT_ONLY));
        return withholds ? Stream.of(ShapingRule.ofChanges(TOMBSTONES, "", "false", true)) : Stream.empty();
    }

    /** Also names each setting that the chosen layout would ignore. */
    public void check(ConfigProblems problems) {
        if (is(DOCUMENT_ONLY) && settings.updates() == HeadwaterConfig.Updates.CHANGES) {
            problems.add(
                    DOCUMENT_ONLY,
                    "Under updates=changes an update has no document. Set updates=whole, or remove this.");
            return;
        }

        Set<String> used = switch (name()) {
            case HEADWATER -> Set.of();
            case DEBEZIUM -> Set.of(BEFORE, TOMBSTONES, CONTEXT_HEADERS, AVRO_NAMES);
            case OFFICIAL ->
                is(DOCUMENT_ONLY) ? Set.of(JSON, DOCUMENT_ONLY, TOMBSTONES) : Set.of(JSON, BEFORE, TOMBSTONES);
        };
        for (String setting : settings.changed(JSON, DOCUMENT_ONLY, BEFORE, TOMBSTONES, CONTEXT_HEADERS, AVRO_NAMES)) {
            problems.addIf(
                    !used.contains(setting),
                    setting,
                    setting + " has no effect on these records of record.layout=" + EnumValidator.spelling(name())
                            + ". Remove it, or choose the layout that it is for.");
        }
    }
}
