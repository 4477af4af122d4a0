package io.headwater.neo4j;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.Start;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.Change;
import io.headwater.model.Table;
import io.headwater.neo4j.client.Neo4jConnection;
import io.headwater.neo4j.config.Neo4jConfig;
import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.spi.Batch;
import io.headwater.spi.Event;
import io.headwater.spi.Feed;
import io.headwater.spi.SplitSource;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.neo4j.driver.AccessMode;
import org.neo4j.driver.Driver;
import org.neo4j.driver.Query;
import org.neo4j.driver.Session;
import org.neo4j.driver.SessionConfig;
import org.neo4j.driver.reactivestreams.ReactiveSession;
import org.neo4j.driver.reactivestreams.ReactiveTransaction;
import org.neo4j.driver.summary.ProfiledPlan;
import reactor.core.publisher.Mono;

/** A split with the table {@code t} on the shared server, without a worker, whose queries a test can see and redirect. */
final class TappedSplit {
    static final Table TABLE = new Table("neo4j", "t");
    static final int BYTES = 8 << 20;

    final SplitSource source;
    final String start;
    /** What a member of a cluster makes of a query: writes go to the leader, and reads to the others. */
    volatile BiFunction<AccessMode, String, String> member = (mode, query) -> query;

    private final Driver driver = Neo4jServer.shared().driver();
    private final List<Query> queries = new CopyOnWriteArrayList<>();

    TappedSplit(String patterns, String updates) {
        HeadwaterConfig settings = ConnectorConfigs.parse(
                new Neo4jType(), Followed.config(Map.of("neo4j.select.t", patterns, "updates", updates)));
        Driver tapped = proxy(Driver.class, (proxy, method, arguments) -> session((SessionConfig) arguments[1]));
        source = new Neo4jSplitSource(
                new Neo4jConnection(tapped, "neo4j"),
                new Neo4jConnection(tapped, "system"),
                "neo4j",
                new Neo4jConfig(settings).all(),
                settings);
        start = source.start(new Start.Now()).text();
    }

    static List<Change> changes(Batch batch) {
        return batch.events().stream()
                .flatMap(event -> ((Event.Write) event).changes().stream())
                .toList();
    }

    /** Polls until the feed has no more. */
    static List<Change> drain(Feed feed, int maxBytes) {
        List<Change> changes = new ArrayList<>();
        for (boolean more = true; more; ) {
            Batch batch = feed.poll(maxBytes);
            changes.addAll(changes(batch));
            more = !batch.pause();
        }
        return changes;
    }

    /** Runs the queries since the last call again, and counts what they take from the store. */
    long storeAccesses() {
        long accesses = 0;
        try (Session session = driver.session()) {
            for (Query query : queries) {
                accesses += hits(session.run(query.withText("PROFILE " + query.text()))
                        .consume()
                        .profile());
            }
        }
        queries.clear();
        return accesses;
    }

    /** Operators' rows count too, since seeking an id that is not there takes time but no access. */
    private static long hits(ProfiledPlan plan) {
        return plan.dbHits()
                + plan.records()
                + plan.children().stream().mapToLong(TappedSplit::hits).sum();
    }

    private ReactiveSession session(SessionConfig config) {
        ReactiveSession session = driver.session(ReactiveSession.class, config);
        UnaryOperator<String> rewrite = query -> member.apply(config.defaultAccessMode(), query);
        return proxy(
                ReactiveSession.class,
                (proxy, method, arguments) -> method.getName().equals("beginTransaction")
                        ? Mono.from(session.beginTransaction()).map(transaction -> transaction(transaction, rewrite))
                        : method.invoke(session, arguments));
    }

    @SuppressWarnings("unchecked")
    private ReactiveTransaction transaction(ReactiveTransaction transaction, UnaryOperator<String> rewrite) {
        return proxy(ReactiveTransaction.class, (proxy, method, arguments) -> {
            if (!method.getName().equals("run")) {
                return method.invoke(transaction, arguments);
            }
            Query query = new Query(rewrite.apply((String) arguments[0]), (Map<String, Object>) arguments[1]);
            queries.add(query);
            return transaction.run(query);
        });
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
