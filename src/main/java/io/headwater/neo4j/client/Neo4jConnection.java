package io.headwater.neo4j.client;

import static io.headwater.neo4j.config.Neo4jConnectionConfig.BEARER_TOKEN;
import static io.headwater.neo4j.config.Neo4jConnectionConfig.KERBEROS_TICKET;
import static io.headwater.neo4j.config.Neo4jConnectionConfig.USERNAME;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.SourceException;
import io.headwater.neo4j.config.BearerTokens;
import io.headwater.neo4j.config.Neo4jConnectionConfig;
import io.headwater.runtime.schedule.Waits;
import io.headwater.spi.PageSize;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.neo4j.driver.AccessMode;
import org.neo4j.driver.AuthToken;
import org.neo4j.driver.AuthTokens;
import org.neo4j.driver.BookmarkManager;
import org.neo4j.driver.BookmarkManagerConfig;
import org.neo4j.driver.BookmarkManagers;
import org.neo4j.driver.Config;
import org.neo4j.driver.Driver;
import org.neo4j.driver.GraphDatabase;
import org.neo4j.driver.NotificationSeverity;
import org.neo4j.driver.Record;
import org.neo4j.driver.SessionConfig;
import org.neo4j.driver.Value;
import org.neo4j.driver.exceptions.Neo4jException;
import org.neo4j.driver.reactivestreams.ReactiveResult;
import org.neo4j.driver.reactivestreams.ReactiveSession;
import org.neo4j.driver.reactivestreams.ReactiveTransaction;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;

/**
 * Read transactions on one database. Each sees at least what those before it saw, on whichever member of a cluster.
 *
 * <p>The reactive driver hands over each record as it arrives, so a page can be cut off by its bytes; the blocking one
 * buffers by count. A silent connection fails after the time that the server's keep-alive settings tell the driver.
 */
public final class Neo4jConnection {
    /** Aura cuts a connection after 60 minutes, and one that is taken at the last moment is used for 10 more. */
    private static final long CONNECTION_MINUTES = 30;

    /** Columns are named, as newer servers have more. */
    private static final String CURRENT = "CALL db.cdc.current() YIELD id RETURN id";

    /** How many attempts must fail before a position counts as lost. Every second one goes to the leader. */
    private static final int ATTEMPTS = 6;

    private static final long FIRST_PAUSE_MILLIS = 50;

    static {
        // A read that a stop has cancelled can still fail. The plugin's own copy of Reactor would log that as an
        // error, with the server's text.
        Hooks.onErrorDropped(afterCancel -> {});
    }

    private final Driver driver;
    private final String database;
    private final BookmarkManager bookmarks =
            BookmarkManagers.defaultManager(BookmarkManagerConfig.builder().build());

    public Neo4jConnection(Driver driver, String database) {
        this.driver = driver;
        this.database = database;
    }

    public <T> T read(Function<ReadTransaction, T> work) {
        return read(AccessMode.READ, work);
    }

    /** A query in a transaction of its own. */
    public <T> List<T> all(String query, Map<String, Object> parameters, Function<Record, T> decode) {
        return read(tx -> tx.all(query, parameters, decode));
    }

    <T> T read(AccessMode route, Function<ReadTransaction, T> work) {
        try (ReadTransaction tx = begin(route)) {
            T result = work.apply(tx);
            tx.commit();
            return result;
        }
    }

    /** The {@code route} only chooses the member of a cluster: nothing is ever written. */
    public ReadTransaction begin(AccessMode route) {
        ReactiveSession session = session(route);
        try {
            return new ReadTransaction(
                    session,
                    Objects.requireNonNull(Mono.from(session.beginTransaction()).block()));
        } catch (RuntimeException e) {
            close(session);
            throw e;
        }
    }

    /**
     * Reads the transaction log on a member that has the position. Each member prunes its own log, and a scan also fails
     * while its database is stopping, so one refusal proves nothing.
     */
    public static <T> T onMemberWithLog(Function<AccessMode, T> work) {
        for (int attempt = 1; ; attempt++) {
            try {
                return work.apply(attempt % 2 == 0 ? AccessMode.WRITE : AccessMode.READ);
            } catch (Neo4jException e) {
                if (attempt == ATTEMPTS
                        || Neo4jErrors.diagnose(e).meaning().kind() != SourceException.Kind.POSITION_LOST) {
                    throw e;
                }
            }
            Waits.sleep(Duration.ofMillis(FIRST_PAUSE_MILLIS << attempt));
        }
    }

    public static PageSize pageSize() {
        return new PageSize(64, 16_384);
    }

    /** The first column of a query without parameters. Null is empty text. */
    public List<String> texts(String query) {
        return all(query, Map.of(), row -> row.get(0).asString(""));
    }

    /** Any element id, unless the user sees no node. */
    public Optional<String> anyElementId() {
        return texts("MATCH (n) RETURN elementId(n) LIMIT 1").stream().findFirst();
    }

    /** The change identifier after the last commit, in one round trip. */
    public String current() {
        ReactiveSession session = session(AccessMode.READ);
        try {
            return Objects.requireNonNull(Mono.from(session.run(CURRENT))
                            .flatMapMany(ReactiveResult::records)
                            .blockLast())
                    .get(0)
                    .asString();
        } finally {
            close(session);
        }
    }

    /** Later transactions no longer wait for what earlier ones saw. */
    public void forgetBookmarks() {
        bookmarks.updateBookmarks(bookmarks.getBookmarks(), Set.of());
    }

    private ReactiveSession session(AccessMode route) {
        return driver.session(
                ReactiveSession.class,
                SessionConfig.builder()
                        .withDatabase(database)
                        .withDefaultAccessMode(route)
                        .withBookmarkManager(bookmarks)
                        .build());
    }

    /** Does not wait: after an error or an interrupt, the rollback may never be answered. */
    private static void close(ReactiveSession session) {
        Mono.from(session.close()).onErrorComplete().subscribe();
    }

    /**
     * The first rows of a result.
     *
     * @param cut whether rows were left out for their bytes
     */
    public record ResultPage<T>(List<T> rows, long bytes, boolean cut) {}

    /** An open transaction. */
    public record ReadTransaction(ReactiveSession session, ReactiveTransaction transaction) implements AutoCloseable {
        /** Later transactions wait until their member has applied all that this one's had in its log. */
        void commit() {
            Mono.from(transaction.commit()).block();
        }

        @Override
        public void close() {
            Neo4jConnection.close(session);
        }

        /** As {@link Neo4jConnection#current}, on this transaction's member of a cluster. */
        public String current() {
            return value(CURRENT).asString();
        }

        public Value value(String query) {
            return all(query, Map.of(), row -> row.get(0)).get(0);
        }

        public <T> List<T> all(String query, Map<String, Object> parameters, Function<Record, T> decode) {
            return page(query, parameters, decode, row -> 0, 1).rows();
        }

        /** Hands over each row as it arrives, on the driver's thread. */
        public void each(String query, Map<String, Object> parameters, Consumer<Record> consumer) {
            Mono.from(transaction.run(query, parameters))
                    .flatMapMany(ReactiveResult::records)
                    .doOnNext(consumer)
                    .blockLast();
        }

        /** Keeps rows until they reach {@code maxBytes}, and discards the rest. */
        public <T> ResultPage<T> page(
                String query,
                Map<String, Object> parameters,
                Function<Record, T> decode,
                ToIntFunction<T> weight,
                int maxBytes) {
            final class Keeper {
                final List<T> rows = new ArrayList<>();
                long bytes;
                boolean cut;

                void offer(Record record) {
                    cut = bytes >= maxBytes;
                    if (!cut) {
                        T row = decode.apply(record);
                        rows.add(row);
                        bytes += weight.applyAsInt(row);
                    }
                }
            }
            Keeper kept = new Keeper();
            each(query, parameters, kept::offer);
            return new ResultPage<>(kept.rows, kept.bytes, kept.cut);
        }
    }

    public static Driver openDriver(Neo4jConnectionConfig connection, Duration timeout) {
        Config.ConfigBuilder config = Config.builder()
                .withUserAgent("headwater")
                .withTelemetryDisabled(true)
                .withMinimumNotificationSeverity(NotificationSeverity.OFF)
                .withEventLoopThreads(2)
                .withMaxConnectionLifetime(CONNECTION_MINUTES, TimeUnit.MINUTES)
                .withConnectionTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
                .withConnectionAcquisitionTimeout(timeout.toMillis() * 3 / 2, TimeUnit.MILLISECONDS);
        if (connection.hasCaFile()) {
            config.withEncryption()
                    .withTrustStrategy(Config.TrustStrategy.trustCustomCertificateSignedBy(connection.caFile()));
        }
        HeadwaterConfig settings = connection.settings();
        String setting = connection.secretSetting();
        return List.of(BearerTokens.FILE, BearerTokens.URL).contains(setting)
                ? GraphDatabase.driver(
                        connection.address(), new BearerTokens(settings, System::nanoTime), config.build())
                : GraphDatabase.driver(connection.address(), authentication(settings, setting), config.build());
    }

    private static AuthToken authentication(HeadwaterConfig settings, String setting) {
        String secret = settings.secret(setting);
        return switch (setting) {
            case BEARER_TOKEN -> AuthTokens.bearer(secret);
            case KERBEROS_TICKET -> AuthTokens.kerberos(secret);
            default -> secret.isEmpty() ? AuthTokens.none() : AuthTokens.basic(settings.text(USERNAME), secret);
        };
    }
}
