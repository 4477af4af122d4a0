package io.headwater.neo4j.config;

import io.headwater.config.ConfigProblem;
import io.headwater.config.ConfigProblems;
import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Operation;
import io.headwater.neo4j.config.pattern.PatternParser;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads the settings {@code neo4j.select.<table>} and their filters, whose names no ConfigDef can list. */
public final class Neo4jConfig {
    public static final String PREFIX = "neo4j.select.";
    private static final String OPERATIONS = ".operations";
    private static final String CHANGED = ".changed";
    private static final String AUTHENTICATED_USERS = ".authenticated.users";
    private static final String USERS = ".users";
    private static final String METADATA = ".metadata";
    private static final List<String> FILTERS = List.of(OPERATIONS, CHANGED, AUTHENTICATED_USERS, USERS, METADATA);

    private final HeadwaterConfig settings;
    private final Map<String, String> given = new TreeMap<>();
    private final List<Selection> selections = new ArrayList<>();
    private final ConfigProblems problems = new ConfigProblems();

    public Neo4jConfig(HeadwaterConfig settings) {
        this.settings = settings;
        settings.originalsWithPrefix(PREFIX).forEach((key, value) -> {
            if (value != null) {
                given.put(key, value.toString());
            }
        });
        Map<String, String> tables = new TreeMap<>(given);
        tables.entrySet().removeIf(setting -> isFilter(setting.getKey(), setting.getValue()));
        if (tables.isEmpty()) {
            tables.putAll(Map.of("nodes", "()", "relationships", "()-->()"));
        }
        tables.forEach(this::addTable);
        given.keySet().stream()
                .filter(key -> !tables.containsKey(key))
                .filter(key -> tableOf(key).filter(tables::containsKey).isEmpty())
                .forEach(key -> problems.add(
                        PREFIX + key,
                        "This filters a table that has no patterns. Set " + PREFIX
                                + tableOf(key).orElseThrow() + "."));
        selections.sort(Comparator.comparing(Selection::hasRelationships));
    }

    /** Tables of nodes come first, which is the order of the snapshot. */
    public List<Selection> all() {
        return selections;
    }

    public List<ConfigProblem> problems() {
        return problems.list();
    }

    /** The settings that filter a table's changes. */
    public List<String> filterSettings() {
        return given.entrySet().stream()
                .filter(setting -> isFilter(setting.getKey(), setting.getValue())
                        && !setting.getValue().isBlank())
                .map(setting -> PREFIX + setting.getKey())
                .toList();
    }

    /** The tables whose filters withhold some of their changes. */
    public Set<String> filteredTables() {
        ChangeFilter none = new ChangeFilter(settings.operations(), List.of(), List.of(), List.of(), Map.of());
        return selections.stream()
                .filter(selection -> !selection.filter().equals(none))
                .map(Selection::name)
                .collect(Collectors.toSet());
    }

    private static boolean isFilter(String key, String value) {
        return tableOf(key).isPresent() && !value.strip().startsWith("(");
    }

    private static Optional<String> tableOf(String filter) {
        return FILTERS.stream()
                .filter(filter::endsWith)
                .findFirst()
                .map(suffix -> filter.substring(0, filter.length() - suffix.length()));
    }

    private void addTable(String table, String patterns) {
        Set<Operation> operations = EnumSet.copyOf(settings.operations());
        operations.retainAll(filter(table + OPERATIONS, HeadwaterConfig::parseOperations, operations));
        problems.addIf(
                operations.isEmpty(),
                PREFIX + table + OPERATIONS,
                "None of these is among `operations`, which holds for all tables.");
        ChangeFilter filter = new ChangeFilter(
                operations,
                filter(table + CHANGED, Neo4jConfig::names, List.of()),
                filter(table + USERS, Neo4jConfig::names, List.of()),
                filter(table + AUTHENTICATED_USERS, Neo4jConfig::names, List.of()),
                filter(table + METADATA, PatternParser::parseMap, Map.of()));
        problems.addIf(table.isBlank(), PREFIX + table, "Name the table, as in " + PREFIX + "people.");
        try {
            selections.add(new Selection(table, patterns, filter, null));
        } catch (IllegalArgumentException e) {
            String hint = table.contains(".") ? " If this is a filter, end its name with one of " + FILTERS + "." : "";
            problems.add(PREFIX + table, e.getMessage() + hint);
        }
    }

    private <T> T filter(String key, Function<String, T> parser, T otherwise) {
        String text = given.getOrDefault(key, "");
        try {
            return text.isBlank() || !isFilter(key, text) ? otherwise : parser.apply(text);
        } catch (IllegalArgumentException e) {
            problems.add(PREFIX + key, String.valueOf(e.getMessage()));
            return otherwise;
        }
    }

    /** A list with commas. Backticks around a name, as in a pattern, are not part of it. */
    static List<String> names(String text) {
        return Arrays.stream(text.split(",", -1))
                .map(name -> name.strip().replaceFirst("^`(.*)`$", "$1"))
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
    }
}
