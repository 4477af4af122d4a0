package io.headwater.neo4j.check;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.SourceException;
import io.headwater.neo4j.client.Neo4jConnection;
import io.headwater.neo4j.config.Neo4jConnectionConfig;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.neo4j.driver.Driver;
import org.neo4j.driver.EagerResult;
import org.neo4j.driver.QueryConfig;
import org.neo4j.driver.Record;
import org.neo4j.driver.Value;
import org.neo4j.driver.exceptions.ClientException;

/**
 * The database that a check writes to: a new one or, where the server can create none, one that the user has lent by
 * leaving only a marker in it. Every node and constraint that a trial makes is named {@code HeadwaterCheck…}.
 */
record ScratchGraph(Driver driver, String name, boolean lent) implements AutoCloseable {
    private static final String MARKER = "HeadwaterScratch";
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    static ScratchGraph open(HeadwaterConfig settings, String name) {
        Neo4jConnectionConfig connection = new Neo4jConnectionConfig(settings);
        connection.problems().stream().findFirst().ifPresent(problem -> {
            throw SourceException.fatal(problem.withSetting());
        });
        Driver driver = Neo4jConnection.openDriver(connection, TIMEOUT);
        try {
            return create(driver, name)
                    ? new ScratchGraph(driver, name, false)
                    : borrow(driver, connection.databases());
        } catch (RuntimeException e) {
            driver.close();
            throw e;
        }
    }

    /** Returns false if the server has a fixed set of databases. */
    private static boolean create(Driver driver, String name) {
        try {
            administer(driver, name, "CREATE DATABASE $name OPTIONS {txLogEnrichment: 'FULL'} WAIT 50 SECONDS");
            return true;
        } catch (ClientException e) {
            if (e.code().endsWith("UnsupportedAdministrationCommand")
                    || e.code().endsWith("Security.Forbidden")) {
                return false;
            }
            throw e;
        }
    }

    private static ScratchGraph borrow(Driver driver, List<String> databases) {
        if (databases.size() == 1) {
            List<Record> nodes = execute(driver, databases.get(0), "MATCH (n) RETURN labels(n) LIMIT 2", Map.of())
                    .records();
            if (nodes.size() == 1 && nodes.get(0).get(0).asList().equals(List.of(MARKER))) {
                return new ScratchGraph(driver, databases.get(0), true);
            }
        }
        throw SourceException.fatal("This server or user cannot create a database, and nothing was written. Use an"
                + " administrator of an Enterprise server. Or lend the check an empty database that has change data"
                + " capture on: run CREATE (:" + MARKER + ") in it, and name it alone in "
                + Neo4jConnectionConfig.DATABASE + ".");
    }

    private static EagerResult administer(Driver driver, String name, String command) {
        return execute(driver, "system", command, Map.of("name", name));
    }

    private static EagerResult execute(Driver driver, String database, String query, Map<String, Object> parameters) {
        return driver.executableQuery(query)
                .withParameters(parameters)
                .withConfig(QueryConfig.builder()
                        .withDatabase(database)
                        .withTimeout(TIMEOUT)
                        .build())
                .execute();
    }

    /** Reads as a task does, with bookmarks of its own. */
    Neo4jConnection reader(String database) {
        return new Neo4jConnection(driver, database);
    }

    /** One transaction, which sees all earlier ones. */
    EagerResult run(String query, Map<String, Object> parameters) {
        return execute(driver, name, query, parameters);
    }

    List<Record> rows(String query) {
        return run(query, Map.of()).records();
    }

    String current() {
        return rows("CALL db.cdc.current() YIELD id RETURN id").get(0).get(0).asString();
    }

    /** Each change as a map of {@code id}, {@code seq}, {@code metadata} and {@code event}. */
    List<Value> changes(String from, List<Map<String, Object>> selectors) {
        return run(
                        "CALL db.cdc.query($from, $selectors) YIELD id, seq, metadata, event"
                                + " RETURN {id: id, seq: seq, metadata: metadata, event: event}",
                        Map.of("from", from, "selectors", selectors))
                .records()
                .stream()
                .map(row -> row.get(0))
                .toList();
    }

    /** Runs a statement, and gives its changes. */
    List<Value> changesOf(String write) {
        String from = current();
        rows(write);
        return changes(from, List.of());
    }

    boolean isCommunity() {
        return !rows("CALL dbms.components() YIELD edition WHERE edition = 'community' RETURN edition")
                .isEmpty();
    }

    /** What {@code SHOW DATABASES} says of the store's format, such as {@code block-block-1.1}. */
    String storeFormat() {
        return administer(driver, name, "SHOW DATABASES YIELD name, store WHERE name = $name RETURN store")
                .records()
                .get(0)
                .get(0)
                .asString("");
    }

    /** A database that is lent stays in the mode that it has. */
    <T> T inDiffMode(Supplier<T> trial) {
        if (lent) {
            return trial.get();
        }
        Function<String, String> alter =
                mode -> "ALTER DATABASE $name SET OPTION txLogEnrichment '" + mode + "' WAIT 50 SECONDS";
        administer(driver, name, alter.apply("DIFF"));
        try {
            return trial.get();
        } finally {
            administer(driver, name, alter.apply("FULL"));
        }
    }

    @Override
    public void close() {
        try (driver) {
            if (!lent) {
                administer(driver, name, "DROP DATABASE $name IF EXISTS WAIT 50 SECONDS");
                return;
            }
            rows("MATCH (n:HeadwaterCheck) DETACH DELETE n");
            for (String constraint : List.of("Key", "Unique", "Exists")) {
                rows("DROP CONSTRAINT HeadwaterCheck" + constraint + " IF EXISTS");
            }
        }
    }
}
