package io.headwater.neo4j.translate;

import io.headwater.neo4j.config.Neo4jConfig;
import io.headwater.translate.Translation;
import io.headwater.translate.Untranslatable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * The patterns of one topic. The peer gives each pattern filters of its own, and ours hold for a whole table. So where
 * filters differ, each set of them gets a table, and all are routed to the topic.
 */
record TopicSelectors(Translation config, String topic) {
    /** Returns the names of the tables. */
    List<String> translate() {
        String patterns = Neo4jPeer.TOPIC + topic + ".patterns";
        Map<Map<String, String>, List<String>> byFilter = new LinkedHashMap<>();
        config.take(patterns).ifPresent(all -> byFilter.put(Map.of(), new ArrayList<>(List.of(all))));
        for (int i = 0; !config.peek(patterns + "." + i + ".pattern").isBlank(); i++) {
            String entry = patterns + "." + i + ".";
            byFilter.computeIfAbsent(filter(entry), any -> new ArrayList<>())
                    .add(config.take(entry + "pattern").orElseThrow());
        }
        List<String> tables = new ArrayList<>();
        byFilter.forEach((filter, selected) -> {
            String table = tables.isEmpty() ? topic : topic + "-headwater" + tables.size();
            if (!tables.isEmpty()) {
                config.route(Pattern.quote(table), topic);
            }
            tables.add(table);
            config.set(Neo4jConfig.PREFIX + table, String.join(", ", selected));
            filter.forEach((suffix, value) -> config.set(Neo4jConfig.PREFIX + table + suffix, value));
        });
        return tables;
    }

    /** Our filters, by the ends of their names. */
    private Map<String, String> filter(String entry) {
        Map<String, String> filter = new TreeMap<>();
        String operation = config.choice(entry + "operation", "any", "create", "update", "delete");
        if (!operation.equals("any")) {
            filter.put(".operations", operation);
        }
        config.read(entry + "changesTo", names -> changed(names, operation))
                .ifPresent(name -> filter.put(".changed", name));
        config.take(entry + "metadata.executingUser").ifPresent(user -> filter.put(".users", user));
        config.take(entry + "metadata.authenticatedUser").ifPresent(user -> filter.put(".authenticated.users", user));
        String metadata = entry + "metadata.txMetadata.";
        List<String> pairs = new ArrayList<>();
        for (String name : new TreeSet<>(config.untaken())) {
            if (name.startsWith(metadata)) {
                String value = config.take(name).orElse("").replaceAll("['\\\\]", "\\\\$0");
                pairs.add("`" + name.substring(metadata.length()) + "`: '" + value + "'");
            }
        }
        if (!pairs.isEmpty()) {
            filter.put(".metadata", "{" + String.join(", ", pairs) + "}");
        }
        return filter;
    }

    private static String changed(String names, String operation) {
        List<String> properties = Translation.items(names);
        if (properties.size() != 1) {
            throw new Untranslatable("It wants all of its properties to change, and .changed any of them.");
        }
        if (!operation.equals("update")) {
            throw new Untranslatable(
                    "Its pattern is not for updates alone, and .changed lets creates and deletes pass.");
        }
        return properties.get(0);
    }
}
