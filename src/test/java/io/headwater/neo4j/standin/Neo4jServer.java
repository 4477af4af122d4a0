package io.headwater.neo4j.standin;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.neo4j.driver.Driver;
import org.neo4j.driver.Record;

/** A Neo4j with change data capture, in FULL mode until told otherwise. */
public interface Neo4jServer extends AutoCloseable {
    String USER = "neo4j";
    String PASSWORD = "graph-secret-7";
    String DATABASE = "neo4j";

    enum Mode {
        OFF,
        DIFF,
        FULL
    }

    /** Enterprise where Docker runs and {@code NEO4J_ACCEPT_LICENSE_AGREEMENT} is set; the stand-in elsewhere, or for a {@code NEO4J_VERSION}. */
    static Neo4jServer start() {
        return System.getenv("NEO4J_VERSION") == null && Enterprise.isAvailable()
                ? new Enterprise()
                : StandIn.start(StandIn.Option.TLS);
    }

    /** One server for all the tests of this JVM, which ends with it. Leave it running, and in FULL mode. */
    static Neo4jServer shared() {
        final class Holder {
            static final Neo4jServer SERVER = start();
        }
        return Holder.SERVER;
    }

    String uri();

    /** An administrator's driver, closed with the server. */
    Driver driver();

    void mode(Mode mode);

    /** Makes every change identifier invalid that lies before the last commit. */
    void prune();

    /** Creates a user who may read the graph and, if so said, its changes, with the least privileges that allow it. */
    void createUser(String name, String password, boolean mayReadChanges);

    /** Stops the server in order, and starts it again on the same address with the same change log. */
    void restart();

    @Override
    void close();

    /** The connector's settings for reaching this server. */
    default Map<String, String> connection() {
        return Map.of("neo4j.uri", uri(), "neo4j.username", USER, "neo4j.password", PASSWORD);
    }

    /** Runs one statement in a transaction of its own, again after a deadlock or an outage. */
    default List<Record> run(String cypher, Map<String, ?> parameters) {
        return driver().executableQuery(cypher)
                .withParameters(new HashMap<>(parameters))
                .execute()
                .records();
    }

    default List<Record> run(String cypher) {
        return run(cypher, Map.of());
    }

    /** The change identifier that lies after the last commit. */
    default String current() {
        return run("CALL db.cdc.current() YIELD id RETURN id").get(0).get(0).asString();
    }
}
