package io.headwater.neo4j;

import io.headwater.config.ConfigProblem;
import io.headwater.config.ConfigProblems;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ReconcileConfig;
import io.headwater.config.Start;
import io.headwater.model.Operation;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.neo4j.client.Neo4jConnection;
import io.headwater.neo4j.client.Neo4jErrors;
import io.headwater.neo4j.config.FeedKind;
import io.headwater.neo4j.config.Neo4jConfig;
import io.headwater.neo4j.config.Neo4jConnectionConfig;
import io.headwater.neo4j.config.Selection;
import io.headwater.record.config.RecordConfig;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.neo4j.driver.exceptions.ClientException;

/** Makes the requests that a task would, and reports each failure on the setting that can fix it. */
final class Neo4jValidator {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private final HeadwaterConfig settings;
    private final ConfigProblems problems = new ConfigProblems();
    private final boolean hasFeed;
    private boolean outage;

    private Neo4jValidator(HeadwaterConfig settings) {
        this.settings = settings;
        this.hasFeed = FeedKind.of(settings) == FeedKind.CDC;
    }

    static List<ConfigProblem> run(HeadwaterConfig settings) {
        Neo4jValidator first = once(settings);
        // One failure that passes, as during a change of leader, is no fault of the config.
        return (first.outage ? once(settings) : first).problems.list();
    }

    private static Neo4jValidator once(HeadwaterConfig settings) {
        Neo4jValidator validator = new Neo4jValidator(settings);
        validator.attempt("", () -> {
            try (Neo4jDatabaseSource server = new Neo4jDatabaseSource(settings, TIMEOUT)) {
                validator.check(server);
            }
        });
        return validator;
    }

    /** DIFF mode reports only what an update changed. */
    static List<ConfigProblem> problemsInDiffMode(HeadwaterConfig settings, String database) {
        ConfigProblems problems = new ConfigProblems();
        boolean updates = settings.operations().contains(Operation.UPDATE);
        problems.addIf(
                updates && settings.updates().hasRow(),
                HeadwaterConfig.UPDATES,
                "Database " + database + " captures in DIFF mode, which doesn't report whole rows. "
                        + Neo4jErrors.diffFixes(database));
        problems.addIf(
                updates && settings.requiresImages(),
                HeadwaterConfig.ON_IMAGE_MISSING,
                "Database " + database + " captures in DIFF mode, which doesn't report an update's old row. Set its"
                        + " option txLogEnrichment to 'FULL', or remove this.");
        return problems.list();
    }

    private void check(Neo4jDatabaseSource server) {
        for (String name : server.names()) {
            attempt("Database " + name + ": ", () -> {
                Neo4jSplitSource split = server.open(name);
                if (new RecordConfig(settings).peerLayout() != null) {
                    var unused = Constraints.read(server.connection(name));
                }
                split.probe(settings.start() instanceof Start.Snapshot
                        || !settings.snapshotRequests().isEmpty());
                split.start(settings.start());
            });
            if (!problems.isEmpty()) {
                return;
            }
        }
        Neo4jConnection system = server.connection("system");
        List<String> inDiffMode =
                names(system, "SHOW DATABASES YIELD name, options WHERE options.txLogEnrichment = 'DIFF' RETURN name");
        for (String name : server.names()) {
            boolean diff = hasFeed && inDiffMode.contains(name);
            if (diff) {
                problems.addAll(problemsInDiffMode(settings, name));
            }
            checkKeys(server.connection(name), name, diff);
        }
        if (new ReconcileConfig(settings)
                .interval(server.defaultReconcileInterval())
                .isPresent()) {
            server.tables().stream()
                    .flatMap(table -> server.open(table.database()).whyHidden(table).stream())
                    .findFirst()
                    .ifPresent(cause -> problems.add(Neo4jConnectionConfig.USERNAME, cause));
        } else if (settings.start() instanceof Start.Snapshot) {
            List<String> actions = names(
                    system,
                    "SHOW USER PRIVILEGES YIELD access, action WHERE access = 'GRANTED' RETURN DISTINCT action");
            problems.addIf(
                    !actions.isEmpty()
                            && !actions.contains("match")
                            && !actions.containsAll(List.of("traverse", "read")),
                    Neo4jConnectionConfig.USERNAME,
                    "The user may not read the graph, so the snapshot would be empty. "
                            + "Run: GRANT MATCH {*} ON GRAPH <database> TO <role>.");
        }
    }

    private void checkKeys(Neo4jConnection connection, String database, boolean diff) {
        RecordConfig records = new RecordConfig(settings);
        boolean community = names(connection, Constraints.EDITION).contains("community");
        Constraints constraints = ask(() -> connection.all(Constraints.QUERY, Map.of(), Constraints.Constraint::of))
                .map(all -> new Constraints(all, !community))
                .orElse(null);
        for (Selection selection : new Neo4jConfig(settings).all()) {
            Neo4jKeyCheck check =
                    new Neo4jKeyCheck(selection, records.keyFields(new Table(database, selection.name())));
            check.hidden().forEach(problems::add);
            if (hasFeed) {
                check.unreported(constraints, diff).forEach(problems::add);
            }
        }
    }

    private static List<String> names(Neo4jConnection connection, String query) {
        return ask(() -> connection.texts(query)).orElse(List.of());
    }

    /** Not every edition, and not every user, can be asked these. */
    private static <T> Optional<T> ask(Supplier<T> query) {
        try {
            return Optional.of(query.get());
        } catch (ClientException e) {
            if (Neo4jErrors.diagnose(e).meaning().kind() == SourceException.Kind.OUTAGE) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private void attempt(String where, Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            Neo4jErrors.Diagnosis found = Neo4jErrors.diagnose(e);
            outage |= found.meaning().kind() == SourceException.Kind.OUTAGE;
            String setting = found.setting().equals(Neo4jConnectionConfig.PASSWORD)
                    ? new Neo4jConnectionConfig(settings).secretSetting()
                    : found.setting();
            problems.add(setting, where + found.meaning().getMessage());
        }
    }
}
