package io.headwater.mongodb.translate;

import io.headwater.command.ConfigFiles;
import io.headwater.config.Globs;
import io.headwater.mongodb.MongoDbSourceConnector;
import io.headwater.translate.Peer;
import io.headwater.translate.Translation;
import io.headwater.translate.Untranslatable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Debezium's MongoDB connector. */
public final class DebeziumPeer extends Peer {
    private static final String URI = "mongodb.connection.string";
    private static final String CASE = "Debezium matches names in any letter case, and so does a glob after (?i). Where"
            + " mongodb.include spells them as the server does, take that out, which spares the server work.";

    public DebeziumPeer() {
        super("io.debezium.connector.mongodb.MongoDbConnector", new MongoDbSourceConnector(), MongoPeer.STAND_INS::get);
    }

    @Override
    public void translate(Translation config) {
        config.set("record.layout", "debezium");
        config.take("topic.prefix").ifPresent(prefix -> config.set("topic.prefix", prefix));
        config.take("topic.delimiter")
                .ifPresent(
                        dot -> config.set("topic.template", String.join(dot, "${prefix}", "${database}", "${table}")));
        connection(config);
        collections(config);
        changes(config);
        records(config);
        String mode = config.choice("snapshot.mode", "initial", "when_needed", "no_data", "never");
        config.set("start.from", mode.equals("no_data") || mode.equals("never") ? "now" : "snapshot");
        if (mode.equals("when_needed")) {
            config.set("on.position.lost", "snapshot");
        }
        config.duration("heartbeat.interval.ms", "heartbeat.interval");
    }

    /** What Debezium has settings for, the driver also takes as options of the connection string. */
    private static void connection(Translation config) {
        Optional<String> uri = config.take(URI)
                .or(() -> config.take("mongodb.hosts").map(hosts -> "mongodb://" + hosts.replaceFirst("^[^/,]*/", "")));
        if (uri.isEmpty()) {
            return;
        }
        String text = uri.get();
        text = option(config, text, "mongodb.ssl.enabled", "false", "tls");
        text = option(config, text, "mongodb.ssl.invalid.hostname.allowed", "false", "tlsAllowInvalidHostnames");
        text = option(config, text, "mongodb.authsource", "admin", "authSource");
        // A database in the path would be where the driver signs in.
        if (!config.peek("mongodb.user").isBlank() && text.matches("(?i)(?!.*authSource=)[^/]*//[^/]*/[^?].*")) {
            text = withOption(text, "authSource=admin");
        }
        config.set("mongodb.uri", text);
    }

    private static String option(Translation config, String uri, String name, String unset, String option) {
        Optional<String> value = config.take(name).filter(text -> !text.equalsIgnoreCase(unset));
        if (value.isEmpty()
                || uri.toLowerCase(Locale.ROOT).matches(".*[?&]" + option.toLowerCase(Locale.ROOT) + "=.*")) {
            return uri;
        }
        if (uri.endsWith("}") && ConfigFiles.isUnresolved(uri) && !uri.contains("?")) {
            config.refuse(name, "The connection string is a placeholder. Add the option " + option + " to its value.");
            return uri;
        }
        return withOption(uri, option + "=" + value.get());
    }

    private static String withOption(String uri, String option) {
        if (uri.contains("?")) {
            return uri + "&" + option;
        }
        return uri + (uri.matches("[^/]*//(.*@)?[^/@]*") ? "/?" : "?") + option;
    }

    private static void collections(Translation config) {
        boolean literal =
                config.choice("filters.match.mode", "regex", "literal").equals("literal");
        Optional<List<String>> databases = config.read("database.include.list", text -> globs(text, literal));
        Optional<List<String>> collections = config.read("collection.include.list", text -> qualified(text, literal));
        String scope = config.choice("capture.scope", "deployment", "database", "collection");
        Optional<String> target =
                config.read("capture.target", Translation::glob).filter(any -> !scope.equals("deployment"));
        try {
            List<String> included = within(databases.orElse(List.of("*")), collections.orElse(List.of("*.*")));
            included = target.isPresent() ? narrowed(included, scope, target.get()) : inAnyCase(included);
            if (included.isEmpty()) {
                throw new Untranslatable("With the other lists, it leaves no collection to capture.");
            }
            if (!included.equals(List.of("*.*"))) {
                config.set("mongodb.include", String.join(",", included));
            }
            if (included.stream().anyMatch(glob -> glob.contains(Globs.ANY_CASE))) {
                config.note(CASE);
            }
        } catch (Untranslatable e) {
            config.giveBack("collection.include.list", String.valueOf(e.getMessage()));
        }
        List<String> excluded = new ArrayList<>();
        config.read("database.exclude.list", text -> globs(text, literal))
                .ifPresent(names -> names.forEach(name -> excluded.add(name + ".*")));
        config.read("collection.exclude.list", text -> qualified(text, literal)).ifPresent(excluded::addAll);
        if (!excluded.isEmpty()) {
            config.set("mongodb.exclude", String.join(",", inAnyCase(excluded)));
        }
    }

    /** The target is what the server is asked to watch, so its letter case does matter. */
    private static List<String> narrowed(List<String> included, String scope, String target) {
        if (scope.equals("collection")) {
            return Stream.of(target)
                    .filter(Globs.parse(String.join(",", inAnyCase(included)))::matches)
                    .toList();
        }
        return within(List.of(target), included).stream()
                .map(glob -> target + "." + RegexGlobs.inAnyCase(glob.substring(glob.indexOf('.') + 1)))
                .toList();
    }

    private static List<String> inAnyCase(List<String> globs) {
        return globs.stream().map(RegexGlobs::inAnyCase).toList();
    }

    private static List<String> within(List<String> databases, List<String> collections) {
        return databases.stream()
                .flatMap(database -> collections.stream().flatMap(glob -> RegexGlobs.within(database, glob).stream()))
                .distinct()
                .toList();
    }

    private static List<String> globs(String list, boolean literal) {
        return Translation.items(list).stream()
                .flatMap(item -> literal ? Stream.of(Translation.glob(item)) : RegexGlobs.of(item).stream())
                .toList();
    }

    private static List<String> qualified(String list, boolean literal) {
        return globs(list, literal).stream()
                .flatMap(glob -> RegexGlobs.qualified(glob).stream())
                .toList();
    }

    private static void changes(Translation config) {
        config.choice("cursor.pipeline.order", "internal_first", "user_first");
        config.take("cursor.pipeline")
                .filter(MongoPeer::hasStages)
                .ifPresent(stages -> config.set("mongodb.pipeline", stages));
        config.choice("cursor.oversize.handling.mode", "fail", "split");
        config.read("skipped.operations", DebeziumPeer::operations)
                .filter(sent -> !sent.equals("create,update,delete"))
                .ifPresent(sent -> config.set("operations", sent));
        config.read("field.exclude.list", DebeziumPeer::fields).ifPresent(rules -> config.set("fields.exclude", rules));
    }

    private static String operations(String list) {
        List<String> skipped = Translation.items(list.toLowerCase(Locale.ROOT));
        if (!List.of("c", "u", "d", "t", "none").containsAll(skipped)) {
            throw new Untranslatable("Only c, u, d, t and none can be carried over.");
        }
        return Stream.of("create", "update", "delete")
                .filter(operation -> !skipped.contains(operation.substring(0, 1)))
                .collect(Collectors.joining(","));
    }

    /**
     * Debezium's entries are {@code <database>.<collection>.<path>}. It reads the first two as regular expressions in
     * which {@code *} is any text, and the path as plain names.
     */
    private static String fields(String list) {
        List<String> rules = new ArrayList<>();
        for (String entry : Translation.items(list)) {
            List<String> parts = List.of(entry.split("\\.", -1));
            if (parts.size() < 3 || parts.contains("")) {
                throw new Untranslatable("An entry is not <database>.<collection>.<field>.");
            }
            String table = parts.get(0) + "." + parts.get(1);
            if (!table.matches("[\\p{L}\\p{N}_ .*-]+")
                    || entry.substring(table.length()).matches(".*[`\\\\*].*")) {
                throw new Untranslatable(
                        "An entry has more than text and * in its collection, or more than text in its field.");
            }
            rules.add(RegexGlobs.inAnyCase(table) + ":"
                    + parts.stream()
                            .skip(2)
                            .map(name -> name.matches("[\\w-]+") ? name : "`" + name + "`")
                            .collect(Collectors.joining(".")));
        }
        return String.join(",", rules);
    }

    private static void records(Translation config) {
        String mode = config.choice(
                "capture.mode",
                "change_streams_update_full",
                "change_streams_update_full_with_pre_image",
                "change_streams",
                "change_streams_with_pre_image");
        config.choice("capture.mode.full.update.type", "lookup", "post_image");
        config.set("updates", mode.contains("update_full") ? "whole" : "changes");
        if (mode.endsWith("pre_image")) {
            config.set("mongodb.layout.before", "true");
        }
        config.unlessDefault("tombstones.on.delete", true, "mongodb.layout.tombstones", "false");
        config.unlessDefault("extended.headers.enabled", true, "mongodb.layout.context.headers", "false");
        if (config.choice("schema.name.adjustment.mode", "none", "avro").equals("avro")) {
            config.set("mongodb.layout.avro.names", "true");
        }
        config.unlessDefault("provide.transaction.metadata", false, "record.transactions", "true");
        config.choice("topic.transaction", "transaction");
        config.choice("json.serialization.mode", "legacy");
        config.choice("field.name.adjustment.mode", "none", "avro");
        config.choice(
                "topic.naming.strategy",
                "io.debezium.schema.DefaultTopicNamingStrategy",
                "io.debezium.schema.SchemaTopicNamingStrategy");
    }
}
