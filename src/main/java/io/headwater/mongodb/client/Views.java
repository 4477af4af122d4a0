package io.headwater.mongodb.client;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import com.mongodb.MongoServerException;
import com.mongodb.client.MongoClient;
import io.headwater.model.Table;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.bson.Document;

/**
 * Keeps reads away from views and time series. A collection's name can become one at any time, and a read by that name
 * would then fail, or return documents of a collection that is not captured. Such a table counts as empty: it was
 * dropped or renamed, and the stream will say so.
 */
public final class Views {
    private static final long RECENT_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final MongoClient client;

    /** Tables that were not views at the last check. For these, one check after a read is enough. */
    private final Set<Table> recentlyChecked = ConcurrentHashMap.newKeySet();

    private volatile long recentSince = System.nanoTime();

    Views(MongoClient client) {
        this.client = client;
    }

    /** The result of {@code read}, or of {@code empty} if the table is a view. */
    public <T> T unlessView(Table table, Supplier<T> read, Supplier<T> empty) {
        return avoiding(Set.of(table), views -> views.isEmpty() ? read.get() : empty.get());
    }

    /** Runs a read of some tables, passing it those that are views. Repeats it if another became a view meanwhile. */
    public <T> T avoiding(Set<Table> tables, Function<Set<Table>, T> read) {
        if (System.nanoTime() - recentSince > RECENT_NANOS) {
            recentlyChecked.clear();
            recentSince = System.nanoTime();
        }
        Set<Table> views = recentlyChecked.containsAll(tables) ? new HashSet<>() : among(tables);
        while (true) {
            T result;
            try {
                result = read.apply(views);
            } catch (MongoServerException e) {
                if (MongoErrors.isOutage(e) || !views.addAll(among(tables))) {
                    throw e;
                }
                continue;
            }
            if (!views.addAll(among(tables))) {
                return result;
            }
        }
    }

    /** One request for each database. It needs no privilege beyond that to read the tables. */
    Set<Table> among(Set<Table> tables) {
        Set<Table> views = new HashSet<>();
        tables.stream()
                .collect(groupingBy(Table::database, mapping(Table::name, toList())))
                .forEach((database, names) -> client.getDatabase(database)
                        .listCollectionNames()
                        .authorizedCollections(true)
                        .filter(new Document("name", new Document("$in", names))
                                .append("type", new Document("$ne", "collection")))
                        .forEach(name -> views.add(new Table(database, name))));
        recentlyChecked.addAll(tables);
        recentlyChecked.removeAll(views);
        return views;
    }
}
