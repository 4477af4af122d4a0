package io.headwater.mongodb.client;

import com.mongodb.MongoServerException;
import com.mongodb.client.MongoClient;
import io.headwater.model.Table;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.bson.Document;

/**
 * Keeps reads away from views and time series. A collection's name can become one at any time, and a read by that name
 * would then fail, or return documents of a collection that is not captured. Its collection was dropped or
 * renamed, and the stream will say so.
 */
public final class Views {
    /** The server turns a view's {@code find} into an aggregation, and says that this has no such operator. */
    private static final int BOUNDS_ON_VIEW = 168;

    private static final long RECENT_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final MongoClient client;

    /** Tables that were not views at the last check. For these, one check after a read is enough. */
    private final Set<Table> recentlyChecked = ConcurrentHashMap.newKeySet();

    private volatile long recentSince = System.nanoTime();

    Views(MongoClient client) {
        this.client = client;
    }

    /** The result of {@code read}, or of {@code ofView} if the table is a view before or after that. */
    public <T> T unlessView(Table table, Supplier<T> read, Supplier<T> ofView) {
        if (System.nanoTime() - recentSince > RECENT_NANOS) {
            recentlyChecked.clear();
            recentSince = System.nanoTime();
        }
        if (!recentlyChecked.contains(table) && isView(table)) {
            return ofView.get();
        }
        T result;
        try {
            result = read.get();
        } catch (MongoServerException e) {
            rethrowUnlessView(table, e);
            return ofView.get();
        }
        return isView(table) ? ofView.get() : result;
    }

    /** The same for a {@code find} with index bounds, which no view takes. It costs no check unless it fails. */
    public <T> T unlessRefusedAsView(Table table, Supplier<T> read, Supplier<T> ofView) {
        try {
            return read.get();
        } catch (MongoServerException e) {
            // The check could come too late for the view, or ask a member that has yet to see it.
            if (e.getCode() != BOUNDS_ON_VIEW) {
                rethrowUnlessView(table, e);
            }
            return ofView.get();
        }
    }

    private void rethrowUnlessView(Table table, MongoServerException error) {
        if (MongoErrors.isOutage(error) || !isView(table)) {
            throw error;
        }
    }

    /** Whether a name is a view's or a time series'. Needs no privilege beyond that to read it. */
    public boolean isView(Table table) {
        boolean view = client.getDatabase(table.database())
                        .listCollectionNames()
                        .authorizedCollections(true)
                        .filter(new Document("name", table.name()).append("type", new Document("$ne", "collection")))
                        .first()
                != null;
        if (view) {
            recentlyChecked.remove(table);
        } else {
            recentlyChecked.add(table);
        }
        return view;
    }
}
