package io.headwater.neo4j.standin;

import io.headwater.rig.Artifacts;
import io.headwater.rig.Jdks;
import io.headwater.rig.Ports;
import io.headwater.rig.Program;
import io.headwater.rig.Scratch;
import io.headwater.rig.TestCertificates;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.neo4j.driver.AuthTokens;
import org.neo4j.driver.BookmarkManager;
import org.neo4j.driver.Config;
import org.neo4j.driver.Driver;
import org.neo4j.driver.GraphDatabase;
import org.neo4j.driver.NotificationSeverity;
import org.neo4j.driver.Session;
import org.neo4j.driver.SessionConfig;

/**
 * Real Neo4j Community in a JVM of its own, on loopback, with our own {@code db.cdc.*} procedures. It has one database,
 * no roles, and takes uniqueness constraints for keys.
 */
public final class StandIn implements Neo4jServer {
    /** What the server has beyond, or lacks of, the usual. */
    public enum Option {
        /** Also takes TLS, with the certificate of {@link TestCertificates}. */
        TLS,
        /** Community as it comes, without change data capture. */
        NO_CDC,
        /** Compiles with the optimising tier, which pays for millions of changes. */
        LONG_RUNNING
    }

    private static final String VERSION = System.getenv().getOrDefault("NEO4J_VERSION", "5.26.30");
    /** The releases that are named after their year need Java 21, and have Cypher 25, which new installations choose. */
    private static final boolean BY_YEAR = !VERSION.startsWith("5.");

    private static final String SERVER = "io.headwater.neo4j.standin.server.";

    private final int port = Ports.free();
    private final Path home = Scratch.folder("neo4j");
    private final Program program;
    private final Driver driver;

    private StandIn(List<Option> options) throws IOException, URISyntaxException {
        Files.writeString(home.resolve("neo4j.conf"), settings() + (options.contains(Option.TLS) ? tls() : ""));
        Path services = Files.createDirectories(home.resolve("extension/META-INF/services"));
        if (!options.contains(Option.NO_CDC)) {
            Files.writeString(services.resolve("org.neo4j.kernel.extension.ExtensionFactory"), SERVER + "Extension");
        }
        Path classes = Path.of(StandIn.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        String classpath = String.join(
                File.pathSeparator,
                Artifacts.classpath("org.neo4j:neo4j:" + VERSION),
                classes.toString(),
                home.resolve("extension").toString());
        List<String> jvm = new ArrayList<>(List.of(
                "-Xms256m",
                "-Xmx4g",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--add-opens=java.base/java.io=ALL-UNNAMED",
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED"));
        jvm.addAll(options.contains(Option.LONG_RUNNING) ? List.of("-XX:+UseSerialGC") : Program.QUICK_JVM);
        List<String> command = Program.java(jvm, classpath, SERVER + "Server", home.toString());
        command.set(0, Jdks.java(BY_YEAR ? 21 : 17));
        program = Program.start("neo4j", command);
        program.await("take a password", this::setPassword);
        driver = GraphDatabase.driver(
                uri(),
                AuthTokens.basic(USER, PASSWORD),
                Config.builder()
                        .withMinimumNotificationSeverity(NotificationSeverity.OFF)
                        .build());
        awaitDatabase();
    }

    public static StandIn start(Option... options) {
        try {
            return new StandIn(List.of(options));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    public int port() {
        return port;
    }

    @Override
    public String uri() {
        return "bolt://" + Ports.HOST + ":" + port;
    }

    @Override
    public Driver driver() {
        return driver;
    }

    @Override
    public void mode(Mode mode) {
        run("CALL standin.mode($mode)", Map.of("mode", mode.name()));
    }

    @Override
    public void prune() {
        run("CALL standin.prune()");
    }

    /** From now on each commit prunes those that are older than this. */
    public void retain(Duration retention) {
        run("CALL standin.retain($millis)", Map.of("millis", retention.toMillis()));
    }

    /** Has the next {@code db.cdc.current} answered as by a member that gets the last transaction only just after. */
    public void catchUpAfterNextCurrent() {
        run("CALL standin.catchUp()");
    }

    /** Has one transaction in three answered as by a cluster member that is this many transactions behind. */
    public void lag(int transactions) {
        run("CALL standin.lag($transactions)", Map.of("transactions", transactions));
    }

    /** The changes that {@code db.cdc.query} has parsed so far, to find its positions and to read on from them. */
    public long work() {
        return run("CALL standin.work()").get(0).get(0).asLong();
    }

    /** The next commit, which must set a label, stays in the log for this long before the store shows it. */
    public void applyLate(Duration delay) {
        run("CALL standin.applyLate($millis)", Map.of("millis", delay.toMillis()));
    }

    /** Later commits are timed as by a leader whose clock is this far ahead. */
    public void skew(Duration ahead) {
        run("CALL standin.skew($millis)", Map.of("millis", ahead.toMillis()));
    }

    /** Events get the element ids of another database, while change identifiers stay valid. Empty text undoes it. */
    public void restoreAs(String database) {
        run("CALL standin.restoreAs($database)", Map.of("database", database));
    }

    /** Fails one later {@code db.cdc.query} with this status, such as {@code Neo.TransientError.General.DatabaseUnavailable}. */
    public void failOnce(String code) {
        run("CALL standin.fail($code)", Map.of("code", code));
    }

    @Override
    public void createUser(String name, String password, boolean mayReadChanges) {
        run(
                "CREATE OR REPLACE USER $name SET PASSWORD $password CHANGE NOT REQUIRED",
                Map.of("name", name, "password", password));
        if (!mayReadChanges) {
            run("CALL standin.deny($name)", Map.of("name", name));
        }
    }

    /** Stops in order, keeping the change log. */
    public void stop() {
        program.stop();
    }

    /** Starts again after {@link #stop}. */
    public void resume() {
        program.start();
        awaitDatabase();
    }

    /** Copies the stores while the server is stopped, and gives the action that puts that copy back. */
    public Runnable backUp() {
        stop();
        copy(home.resolve("data"), home.resolve("backup"));
        resume();
        return () -> {
            stop();
            Scratch.delete(home.resolve("data"));
            copy(home.resolve("backup"), home.resolve("data"));
            BookmarkManager seen = driver.executableQueryBookmarkManager();
            seen.updateBookmarks(seen.getBookmarks(), Set.of());
            resume();
        };
    }

    private static void copy(Path from, Path to) {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.toList()) {
                Files.copy(file, to.resolve(from.relativize(file)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void restart() {
        stop();
        resume();
    }

    @Override
    public void close() {
        driver.close();
        program.close();
        Scratch.delete(home);
    }

    private boolean setPassword() throws IOException {
        new Socket(InetAddress.getLoopbackAddress(), port)
                .close(); // Far cheaper than a driver, for as long as nothing listens.
        try (Driver first = GraphDatabase.driver(uri(), AuthTokens.basic(USER, "neo4j"));
                Session session = first.session(SessionConfig.forDatabase("system"))) {
            session.run("ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $new", Map.of("new", PASSWORD))
                    .consume();
            return true;
        }
    }

    private void awaitDatabase() {
        program.await("open its database", () -> {
            try (Session session = driver.session()) {
                return session.run("RETURN true").single().get(0).asBoolean();
            }
        });
    }

    private String settings() {
        return """
                server.bolt.enabled=true
                server.bolt.listen_address=%1$s:%2$d
                server.bolt.advertised_address=%1$s:%2$d
                server.http.enabled=false
                server.bolt.connection_keep_alive=10s
                server.memory.pagecache.size=256m
                dbms.security.auth_enabled=true
                dbms.security.auth_max_failed_attempts=1000
                dbms.usage_report.enabled=false
                db.tx_log.preallocate=false
                db.transaction.bookmark_ready_timeout=10s
                db.shutdown_transaction_end_timeout=1s
                %3$s
                """.formatted(Ports.HOST, port, BY_YEAR ? "db.query.default_language=CYPHER_25" : "");
    }

    private static String tls() {
        return """
                server.bolt.tls_level=OPTIONAL
                dbms.ssl.policy.bolt.enabled=true
                dbms.ssl.policy.bolt.client_auth=NONE
                dbms.ssl.policy.bolt.base_directory=%s
                dbms.ssl.policy.bolt.private_key=%s
                dbms.ssl.policy.bolt.public_certificate=%s
                """.formatted(
                TestCertificates.keyPem().getParent(), TestCertificates.keyPem(), TestCertificates.certificatePem());
    }
}
