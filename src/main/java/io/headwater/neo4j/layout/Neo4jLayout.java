package io.headwater.neo4j.layout;

import io.headwater.config.ConfigProblem;
import io.headwater.config.ConfigProblems;
import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Table;
import io.headwater.neo4j.config.Neo4jConfig;
import io.headwater.neo4j.config.Selection;
import io.headwater.neo4j.config.pattern.Pattern;
import io.headwater.neo4j.layout.Neo4jLayoutConfig.KeyStrategy;
import io.headwater.neo4j.layout.Neo4jLayoutConfig.PayloadMode;
import io.headwater.neo4j.value.Neo4jRow;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.filter.FieldFilter;
import io.headwater.record.filter.FieldRule;
import io.headwater.spi.layout.PeerFormat;
import io.headwater.spi.layout.PeerLayout;
import io.headwater.spi.layout.SchemaPool;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The change events of Neo4j's connector. */
public final class Neo4jLayout implements PeerLayout {
    private final HeadwaterConfig settings;
    private final Neo4jLayoutConfig config;
    private final List<Selection> selections;
    private final boolean keyedByElementId;
    private final SchemaPool pool = new SchemaPool(unnamed -> null);

    public Neo4jLayout(HeadwaterConfig settings) {
        this.settings = settings;
        config = new Neo4jLayoutConfig(settings);
        selections = new Neo4jConfig(settings).all();
        keyedByElementId =
                selections.stream().allMatch(table -> of(table.name(), config.keys()) == KeyStrategy.ELEMENT_ID);
    }

    @Override
    public PeerFormat format(Table table, String topic) {
        RecordConfig records = new RecordConfig(settings);
        Stream<FieldFilter> ofNodeTables = selections.stream()
                .filter(other -> other.patterns().stream().anyMatch(Pattern.Node.class::isInstance))
                .map(other -> records.filter(new Table(table.database(), other.name())));
        List<FieldFilter> nodeRules = Stream.concat(
                        ofNodeTables, Stream.of(records.filters().rules().ofEveryTable()))
                .toList();
        Set<String> excludedOfNodes = selections.stream()
                .flatMap(other -> other.patterns().stream())
                .filter(Pattern.Node.class::isInstance)
                .flatMap(pattern -> pattern.braces().exclude().stream())
                .collect(Collectors.toSet());
        return new ChangeEventFormat(
                new EntityEvents(
                        pool,
                        new PayloadValues(config.payload() == PayloadMode.EXTENDED, pool),
                        new ShownProperties(records.filter(table), nodeRules, excludedOfNodes)),
                of(table.name(), config.keys()),
                of(table.name(), config.values()));
    }

    /** An entity's keys can change or be missing, and no delete follows under the old ones. */
    @Override
    public boolean replays() {
        return keyedByElementId;
    }

    @Override
    public boolean sendsTombstones() {
        return false;
    }

    @Override
    public Map<String, String> variant() {
        return Map.of(
                Neo4jLayoutConfig.PAYLOAD, config.payload().name(),
                Neo4jLayoutConfig.KEY, new TreeMap<>(config.keys()).toString(),
                Neo4jLayoutConfig.VALUE, new TreeMap<>(config.values()).toString());
    }

    @Override
    public List<ConfigProblem> problems() {
        ConfigProblems problems = new ConfigProblems();
        requireTables(Neo4jLayoutConfig.KEY, config.keys().keySet(), problems);
        requireTables(Neo4jLayoutConfig.VALUE, config.values().keySet(), problems);
        for (String setting : List.of(RecordConfig.FIELDS_EXCLUDE, RecordConfig.FIELDS_MASK)) {
            problems.addIf(
                    new RecordConfig(settings).rulesOf(setting).stream().anyMatch(Neo4jLayout::hidesStructure),
                    setting,
                    "record.layout=official always shows labels, types and the ids of ends. Name only properties.");
        }
        return problems.list();
    }

    private void requireTables(String setting, Set<String> named, ConfigProblems problems) {
        named.stream()
                .filter(name -> !name.equals(Neo4jLayoutConfig.OTHERS))
                .filter(name ->
                        selections.stream().noneMatch(table -> table.name().equals(name)))
                .forEach(name -> problems.add(
                        setting, "There is no table " + name + ". Name one as in " + Neo4jConfig.PREFIX + "<table>."));
    }

    /** Whether a step of it names one of a row's own fields, and no later step a property. */
    private static boolean hidesStructure(FieldRule rule) {
        List<String> steps =
                rule.path().stream().filter(step -> !step.matches("\\*+|\\d+")).toList();
        return !steps.isEmpty()
                && Neo4jRow.propertyOf(steps.get(steps.size() - 1)).isEmpty();
    }

    private static <E> E of(String table, Map<String, E> chosen) {
        return Objects.requireNonNull(chosen.getOrDefault(table, chosen.get(Neo4jLayoutConfig.OTHERS)));
    }
}
