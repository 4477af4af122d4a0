package io.headwater.translate;

import io.headwater.command.ConfigFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The part of a connector's config that the worker reads. It means the same for every connector, and so stays. */
final class WorkerSettings {
    private static final Pattern NAMES = Pattern.compile("(key|value|header)\\.converter(\\..*)?"
            + "|(transforms|predicates|config\\.providers|transaction\\.boundary|tasks\\.max)(\\..*)?"
            + "|(topic\\.creation|(producer|consumer|admin)\\.override|errors\\.(retry|log))\\..*"
            + "|errors\\.tolerance|exactly\\.once\\.support|offsets\\.storage\\.topic|config\\.action\\.reload");
    private static final String TRANSFORMS = "transforms";
    private static final String PREDICATES = "predicates";
    private static final String STATUS = "headwaterStatus";

    private WorkerSettings() {}

    static void carry(Translation translation) {
        for (String name : translation.untaken()) {
            if (NAMES.matcher(name).matches()) {
                translation.set(name, translation.peek(name));
                translation.take(name);
            }
        }
        Map<String, String> ours = translation.ours;
        String status = ours.get("topic.prefix") + ".status";
        if (!ours.containsKey("topic.creation.default.partitions")) {
            translation.note("The connector also writes to <topic.prefix>.status. Create that topic, compacted, unless"
                    + " the brokers create topics.");
        }
        String transforms = ours.getOrDefault(TRANSFORMS, "");
        if (!ConfigFiles.isUnresolved(transforms)) {
            spareStatus(Translation.items(transforms), status, ours);
        }
        if (ours.values().stream().anyMatch(value -> value.strip().startsWith("io.debezium."))) {
            translation.note("The config names classes of Debezium's, so its plugin must stay installed.");
        }
        addRoutes(translation.routes, ours);
    }

    /** Transforms that were written for the peer's records could fail on a status record, or send it to a row's topic. */
    private static void spareStatus(List<String> transforms, String status, Map<String, String> ours) {
        List<String> unconditional = transforms.stream()
                .map(alias -> TRANSFORMS + "." + alias)
                .filter(transform ->
                        ours.getOrDefault(transform + ".predicate", "").isBlank())
                .toList();
        for (String transform : unconditional) {
            ours.put(transform + ".predicate", STATUS);
            ours.put(transform + ".negate", "true");
        }
        if (!unconditional.isEmpty()) {
            prepend(PREDICATES, List.of(STATUS), ours);
            ours.put(
                    PREDICATES + "." + STATUS + ".type",
                    "org.apache.kafka.connect.transforms.predicates.TopicNameMatches");
            ours.put(PREDICATES + "." + STATUS + ".pattern", quoted(status));
        }
    }

    /** They come first, so that the user's transforms see the topics that they know. */
    private static void addRoutes(Map<String, String> routes, Map<String, String> ours) {
        List<String> aliases = new ArrayList<>();
        routes.forEach((from, to) -> {
            String alias = "headwaterTopic" + (aliases.size() + 1);
            aliases.add(alias);
            ours.put(TRANSFORMS + "." + alias + ".type", "org.apache.kafka.connect.transforms.RegexRouter");
            ours.put(TRANSFORMS + "." + alias + ".regex", from);
            ours.put(TRANSFORMS + "." + alias + ".replacement", to);
        });
        if (!aliases.isEmpty()) {
            prepend(TRANSFORMS, aliases, ours);
        }
    }

    private static void prepend(String list, List<String> aliases, Map<String, String> ours) {
        ours.merge(list, String.join(",", aliases), (old, first) -> old.isBlank() ? first : first + "," + old);
    }

    private static String quoted(String topic) {
        return ConfigFiles.isUnresolved(topic) ? Pattern.quote(topic) : topic.replace(".", "\\.");
    }
}
