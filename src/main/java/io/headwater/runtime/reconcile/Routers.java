package io.headwater.runtime.reconcile;

import io.headwater.config.ReconcileConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the settings tell of the transforms that change topics. Unlike a stored route, that outlives an offset reset. */
final class Routers {
    /** Any other transform may change topics. A worker also takes a class by its simple name. */
    private static final Pattern KEEPS_TOPIC = Pattern.compile("(org\\.apache\\.kafka\\.connect\\.transforms\\.)?"
            + "(Cast|DropHeaders|ExtractField|Filter|Flatten|HeaderFrom|HoistField|InsertField|InsertHeader|MaskField"
            + "|ReplaceField|SetSchemaMetadata|TimestampConverter|ValueToKey)(\\$(Key|Value))?"
            + "|(io\\.debezium\\.[a-z.]+)?"
            + "(ExtractNewRecordState|ExtractNewDocumentState|ExtractChangedRecordState|Filter|HeaderToValue)");

    private static final Pattern KEEPS_SOURCE = Pattern.compile("(org\\.apache\\.kafka\\.connect\\.transforms\\.)?"
            + "(Cast|Filter|InsertField|InsertHeader|MaskField|RegexRouter|SetSchemaMetadata|TimestampConverter"
            + "|TimestampRouter|ValueToKey)(\\$Value)?|.*\\$Key");

    private static final Pattern REGEX_ROUTER =
            Pattern.compile("(org\\.apache\\.kafka\\.connect\\.transforms\\.)?RegexRouter");

    private record RegexRouter(Predicate<String> applies, Pattern regex, String replacement) {}

    private final List<RegexRouter> known = new ArrayList<>();
    private boolean opaque;
    private boolean unwraps;

    Routers(ReconcileConfig config) {
        Map<String, String> settings = config.transformSettings();
        for (String alias : value(settings, "transforms").split("\\s*,\\s*", -1)) {
            String transform = "transforms." + alias + ".";
            String type = value(settings, transform + "type");
            String name = value(settings, transform + "predicate");
            String predicate = "predicates." + name + ".";
            unwraps |= !alias.isEmpty() && !KEEPS_SOURCE.matcher(type).matches();
            if (REGEX_ROUTER.matcher(type).matches()
                    && (name.isEmpty() || value(settings, predicate + "type").endsWith("TopicNameMatches"))) {
                Predicate<String> applies = Pattern.compile(
                                name.isEmpty() ? ".*" : value(settings, predicate + "pattern"))
                        .asMatchPredicate();
                known.add(new RegexRouter(
                        Boolean.parseBoolean(value(settings, transform + "negate")) ? applies.negate() : applies,
                        Pattern.compile(value(settings, transform + "regex")),
                        value(settings, transform + "replacement")));
            } else {
                // Debezium's unwrapping can also route, by a field's value.
                opaque |= !alias.isEmpty()
                        && (!KEEPS_TOPIC.matcher(type).matches()
                                || !value(settings, transform + "route.by.field")
                                        .isEmpty());
            }
        }
    }

    /** Whether some transform is not known to keep topics. */
    boolean exist() {
        return opaque || !known.isEmpty();
    }

    /** Whether only the records can tell where they go. Otherwise {@link #route} does. */
    boolean areOpaque() {
        return opaque;
    }

    /** Whether a transform may take {@code source} out of a record. */
    boolean mayUnwrap() {
        return unwraps;
    }

    /** If some of a topic's rows lie where the known routers send them, those elsewhere are copies, as in a mirror. */
    Set<String> withoutCopies(String topic, Set<String> found) {
        return found.contains(route(topic)) ? Set.of(route(topic)) : found;
    }

    String route(String topic) {
        String routed = topic;
        for (RegexRouter router : known) {
            Matcher matcher = router.regex.matcher(routed);
            if (router.applies.test(routed) && matcher.matches()) {
                routed = matcher.replaceFirst(router.replacement);
            }
        }
        return routed;
    }

    /** Tells the topics that a router could have named. */
    Predicate<String> names() {
        Predicate<String> names = topic -> opaque;
        for (RegexRouter router : known) {
            String regex = Stream.of(router.replacement.replace("\\", "").split("\\$(\\d+|\\{\\w+})", -1))
                    .map(Pattern::quote)
                    .collect(Collectors.joining(".*", "", ".*"));
            names = names.or(Pattern.compile(regex).asMatchPredicate());
        }
        return names.and(topic -> !topic.startsWith("__"));
    }

    private static String value(Map<String, String> settings, String name) {
        return settings.getOrDefault(name, "").trim();
    }
}
