package io.headwater.mongodb.translate;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.headwater.mongodb.MongoDbSourceConnector;
import io.headwater.translate.Peer;
import io.headwater.translate.Translation;
import io.headwater.translate.Untranslatable;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.bson.BSONException;
import org.bson.BsonDocument;
import org.bson.json.JsonParseException;

/** MongoDB's own connector. */
public final class MongoPeer extends Peer {
    static final Map<String, String> STAND_INS =
            Map.of("mongodb.uri", "mongodb://localhost", "mongodb.username", "user", "mongodb.password", "secret");

    private static final String FORMATTERS = "com.mongodb.kafka.connect.source.json.formatter.";
    private static final String COPY = "startup.mode.copy.existing.";

    public MongoPeer() {
        super("com.mongodb.kafka.connect.MongoSourceConnector", new MongoDbSourceConnector(), STAND_INS::get);
    }

    @Override
    public void translate(Translation config) {
        config.set("record.layout", "official");
        Optional<String> collection = config.take("collection");
        // Without a database, the peer ignores the collection and follows the whole deployment.
        config.take("database")
                .ifPresent(database -> config.set(
                        "mongodb.include",
                        Translation.glob(database) + "."
                                + collection.map(Translation::glob).orElse("*")));
        Optional<String> pipeline = config.take("pipeline").filter(MongoPeer::hasStages);
        pipeline.ifPresent(stages -> config.set("mongodb.pipeline", stages));
        topics(config);
        records(config);
        start(config, pipeline.orElse(""));
        config.duration("heartbeat.interval.ms", "heartbeat.interval");
    }

    static boolean hasStages(String pipeline) {
        return !pipeline.matches("\\[\\s*]");
    }

    private static void topics(Translation config) {
        config.choice("topic.mapper", "com.mongodb.kafka.connect.source.topic.mapping.DefaultTopicMapper");
        String separator = config.untaken().contains("topic.separator")
                ? config.take("topic.separator").orElse("")
                : ".";
        Optional<String> prefix = config.take("topic.prefix");
        String before = prefix.map(text -> text + separator).orElse("");
        String after = config.take("topic.suffix").map(text -> separator + text).orElse("");
        config.set("topic.prefix", prefix.orElseGet(config::prefixFromName));
        Map<String, String> mapped =
                config.read("topic.namespace.map", MongoPeer::namespaceMap).orElse(Map.of());
        if (mapped.isEmpty()) {
            config.set("topic.template", before + "${database}" + separator + "${table}" + after);
            return;
        }
        // No final topic has this form, so a record is routed once, by the first entry that fits.
        String interim = "headwater-unrouted.";
        String from = Pattern.quote(interim);
        config.set("topic.template", interim + "${database}.${table}");
        mapped.forEach((namespace, topic) -> {
            if (namespace.contains(".")) {
                config.route(from + Pattern.quote(namespace.replaceAll("[^\\w.-]", "_")), before + topic + after);
            }
        });
        mapped.forEach((database, topic) -> {
            if (!database.contains(".") && !database.equals("*")) {
                config.route(from + Pattern.quote(database + ".") + "(.*)", before + topic + separator + "$1" + after);
            }
        });
        config.route(from + "([^.]*)\\.(.*)", before + mapped.getOrDefault("*", "$1" + separator + "$2") + after);
    }

    private static Map<String, String> namespaceMap(String text) {
        Map<String, String> mapped = new TreeMap<>();
        try {
            for (Map.Entry<String, JsonNode> entry :
                    new ObjectMapper().readTree(text).properties()) {
                if (entry.getKey().startsWith("/")) {
                    throw new Untranslatable("It has a regular expression. A RegexRouter transform can do the same.");
                }
                mapped.put(entry.getKey(), entry.getValue().asText());
            }
        } catch (JsonProcessingException e) {
            throw new Untranslatable("It is not strict JSON.");
        }
        return mapped;
    }

    private static void records(Translation config) {
        config.choice("output.format.key", "json");
        config.choice("output.format.value", "json");
        config.choice("output.schema.infer.value", "false");
        config.choice("change.stream.document.key.as.key", "true");
        config.choice("change.stream.show.expanded.events", "false");
        String formatter = config.choice(
                "output.json.formatter",
                FORMATTERS + "DefaultJson",
                FORMATTERS + "ExtendedJson",
                FORMATTERS + "SimplifiedJson");
        if (!formatter.endsWith("DefaultJson")) {
            config.set("mongodb.layout.json", formatter.endsWith("ExtendedJson") ? "extended" : "simplified");
        }
        boolean documentOnly = config.flag("publish.full.document.only", false);
        boolean tombstones = config.flag("publish.full.document.only.tombstone.on.delete", false);
        if (documentOnly) {
            config.set("mongodb.layout.document.only", "true");
            config.set("mongodb.layout.tombstones", String.valueOf(tombstones));
        }
        String full =
                config.choice("change.stream.full.document", "default", "updateLookup", "whenAvailable", "required");
        config.set("updates", documentOnly || !full.equals("default") ? "whole" : "changes");
        String before = config.choice(
                "change.stream.full.document.before.change", "default", "off", "whenAvailable", "required");
        if (!documentOnly && !before.equals("default") && !before.equals("off")) {
            config.set("mongodb.layout.before", "true");
            if (before.equals("required")) {
                config.set("on.image.missing", "fail");
            }
        }
    }

    private static void start(Translation config, String pipeline) {
        String older = config.flag("copy.existing", false) ? "copy_existing" : "latest";
        String mode = config.choice("startup.mode", older, "latest", "timestamp", "copy_existing");
        Optional<Instant> time = config.read("startup.mode.timestamp.start.at.operation.time", MongoPeer::time);
        if (mode.equals("timestamp") && time.isPresent()) {
            config.set("start.from", "time");
            config.set("start.time", time.get().toString());
        } else {
            config.set("start.from", mode.equals("copy_existing") ? "snapshot" : "now");
        }
        for (String name : new String[] {COPY + "pipeline", "copy.existing.pipeline"}) {
            config.take(name)
                    .filter(stages -> hasStages(stages) && !stages.equals(pipeline))
                    .ifPresent(stages -> config.giveBack(name, "One pipeline holds for snapshots and changes alike."));
        }
    }

    /** Seconds since 1970, ISO 8601, or a BSON timestamp. */
    private static Instant time(String text) {
        try {
            if (text.startsWith("{")) {
                return Instant.ofEpochSecond(Integer.toUnsignedLong(BsonDocument.parse("{t: " + text + "}")
                        .getTimestamp("t")
                        .getTime()));
            }
            return text.matches("\\d{1,10}") ? Instant.ofEpochSecond(Long.parseLong(text)) : Instant.parse(text);
        } catch (JsonParseException | BSONException | DateTimeException e) {
            throw new Untranslatable("It is no time.");
        }
    }
}
