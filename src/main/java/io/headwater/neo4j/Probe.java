package io.headwater.neo4j;

import io.headwater.engine.config.Problem;
import io.headwater.engine.config.RecordSettings;
import io.headwater.engine.config.Settings;
import io.headwater.engine.config.Start;
import io.headwater.engine.source.Operation;
import io.headwater.engine.source.SourceException;
import io.headwater.engine.source.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.neo4j.driver.Record;
import org.neo4j.driver.exceptions.ClientException;

/** Tries what the connector will do, and reports each failure on the setting that can mend it. */
final class Probe {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private final Settings settings;
    private final List<Problem> problems = new ArrayList<>();
    private boolean outage;

    private Probe(Settings settings) {
        this.settings = settings;
    }

    static List<Problem> run(Settings settings) {
        Probe first = once(settings);
        // A cold worker can spend the first connection's whole timeout on loading the driver.
        return first.outage ? once(settings).problems : first.problems;
    }

    private static Probe once(Settings settings) {
        Probe probe = new Probe(settings);
        probe.attempt("", () -> {
            try (Neo4jDatabase server = new Neo4jDatabase(settings, TIMEOUT)) {
                probe.check(server);
            }
        });
        return probe;
    }

    private void check(Neo4jDatabase server) {
        for (String name : server.names()) {
            attempt("Database " + name + ": ", () -> {
                Neo4jSplit split = server.open(name);
                split.probe(settings.start() instanceof Start.Snapshot
                        || !settings.copyRequests().isEmpty());
                split.start(settings.start());
            });
            if (!problems.isEmpty()) {
                return;
            }
        }
        Graph system = server.graph("system");
        List<String> inDiffMode =
                names(system, "SHOW DATABASES YIELD name, options WHERE options.txLogEnrichment = 'DIFF' RETURN name");
        for (String name : server.names()) {
            boolean diff = inDiffMode.contains(name);
            if (diff
                    && settings.updates() == Settings.Updates.WHOLE
                    && settings.operations().contains(Operation.UPDATE)) {
                problems.add(new Problem(
                        Settings.UPDATES,
                        "Database " + name + " captures in DIFF mode, which doesn't tell whole rows. "
                                + Errors.diffRemedies(name)));
            }
            checkKeys(server.graph(name), name, diff);
        }
        if (settings.start() instanceof Start.Snapshot) {
            List<String> actions = names(
                    system,
                    "SHOW USER PRIVILEGES YIELD access, action WHERE access = 'GRANTED' RETURN DISTINCT action");
            if (!actions.isEmpty() && !actions.contains("match") && !actions.containsAll(List.of("traverse", "read"))) {
                problems.add(new Problem(
                        Connection.USERNAME,
                        "The user may not read the graph, so the snapshot would be empty. "
                                + "Run: GRANT MATCH {*} ON GRAPH <database> TO <role>."));
            }
        }
    }

    private void checkKeys(Graph graph, String database, boolean diff) {
        RecordSettings records = new RecordSettings(settings);
        boolean community = names(graph, "CALL dbms.components() YIELD edition RETURN edition")
                .contains("community");
        Constraints constraints = ask(graph, Constraints.QUERY, Constraints.Constraint::of)
                .map(all -> new Constraints(all, !community))
                .orElse(null);
        for (Selection selection : new Selections(settings).all()) {
            KeyCheck check = new KeyCheck(selection, records.keyFields(new Table(database, selection.name())));
            check.hidden().forEach(problems::add);
            check.untold(constraints, diff).forEach(problems::add);
        }
    }

    private static List<String> names(Graph graph, String query) {
        return ask(graph, query, row -> row.get(0).asString("")).orElse(List.of());
    }

    /** Not every edition, and not every user, can be asked these. */
    private static <T> Optional<List<T>> ask(Graph graph, String query, Function<Record, T> decode) {
        try {
            return Optional.of(graph.read(reading -> reading.all(query, Map.of(), decode)));
        } catch (ClientException e) {
            if (Errors.diagnose(e).meaning().kind() == SourceException.Kind.OUTAGE) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private void attempt(String where, Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            Errors.Diagnosis found = Errors.diagnose(e);
            outage |= found.meaning().kind() == SourceException.Kind.OUTAGE;
            String setting = found.setting().equals(Connection.PASSWORD)
                    ? new Connection(settings).secretSetting()
                    : found.setting();
            problems.add(new Problem(setting, where + found.meaning().getMessage()));
        }
    }
}
