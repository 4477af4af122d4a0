package io.headwater.neo4j;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.neo4j.driver.AccessMode;
import org.neo4j.driver.BookmarkManagerConfig;
import org.neo4j.driver.BookmarkManagers;
import org.neo4j.driver.Driver;
import org.neo4j.driver.Record;
import org.neo4j.driver.SessionConfig;
import org.neo4j.driver.Value;
import org.neo4j.driver.reactivestreams.ReactiveResult;
import org.neo4j.driver.reactivestreams.ReactiveSession;
import org.neo4j.driver.reactivestreams.ReactiveTransaction;
import reactor.core.publisher.Mono;

/**
 * Read transactions on one database. Each sees at least what those before it saw, on whichever member of a cluster.
 *
 * <p>The reactive driver hands over each record as it arrives, so a page can be cut off by its bytes; the blocking one
 * buffers by count. A silent connection fails after the time that the server's keep-alive settings tell the driver.
 */
final class Graph {
    /** Columns are named, as newer servers have more. */
    private static final String CURRENT = "CALL db.cdc.current() YIELD id RETURN id";

    private final Driver driver;
    private final SessionConfig config;

    Graph(Driver driver, String database) {
        this.driver = driver;
        config = SessionConfig.builder()
                .withDatabase(database)
                .withDefaultAccessMode(AccessMode.READ)
                .withBookmarkManager(BookmarkManagers.defaultManager(
                        BookmarkManagerConfig.builder().build()))
                .build();
    }

    <T> T read(Function<Reading, T> work) {
        return inSession(session -> {
            ReactiveTransaction transaction =
                    Objects.requireNonNull(Mono.from(session.beginTransaction()).block());
            T result = work.apply(new Reading(transaction));
            Mono.from(transaction.commit()).block();
            return result;
        });
    }

    /** The change identifier after the last commit, in one round trip. */
    String current() {
        return inSession(session -> Objects.requireNonNull(Mono.from(session.run(CURRENT))
                        .flatMapMany(ReactiveResult::records)
                        .blockLast())
                .get(0)
                .asString());
    }

    private <T> T inSession(Function<ReactiveSession, T> work) {
        ReactiveSession session = driver.session(ReactiveSession.class, config);
        try {
            return work.apply(session);
        } finally {
            // After an error or an interrupt, the rollback may never be answered.
            Mono.from(session.close()).onErrorComplete().subscribe();
        }
    }

    /**
     * The first rows of a result.
     *
     * @param cut whether rows were left out for their bytes
     */
    record Page<T>(List<T> rows, long bytes, boolean cut) {}

    /** An open transaction. */
    record Reading(ReactiveTransaction transaction) {
        /** As {@link Graph#current}, on this transaction's member of a cluster. */
        String current() {
            return value(CURRENT).asString();
        }

        Value value(String query) {
            return all(query, Map.of(), row -> row.get(0)).get(0);
        }

        <T> List<T> all(String query, Map<String, Object> parameters, Function<Record, T> decode) {
            return page(query, parameters, decode, row -> 0, 1).rows();
        }

        /** Hands over each row as it arrives, on the driver's thread. */
        void each(String query, Map<String, Object> parameters, Consumer<Record> consumer) {
            Mono.from(transaction.run(query, parameters))
                    .flatMapMany(ReactiveResult::records)
                    .doOnNext(consumer)
                    .blockLast();
        }

        /** Keeps rows until they reach {@code maxBytes}, and lets the rest go by. */
        <T> Page<T> page(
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
            Keeper kept = Objects.requireNonNull(Mono.from(transaction.run(query, parameters))
                    .flatMapMany(ReactiveResult::records)
                    .collect(Keeper::new, Keeper::offer)
                    .block());
            return new Page<>(kept.rows, kept.bytes, kept.cut);
        }
    }
}
