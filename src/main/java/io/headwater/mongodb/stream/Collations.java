package io.headwater.mongodb.stream;

import com.mongodb.client.model.Filters;
import io.headwater.mongodb.client.MongoConnection;
import org.jspecify.annotations.Nullable;

/**
 * Whether a view must leave all its conditions to {@link ImageFilter}. A query compares text by its collection's
 * collation, but a stream compares it in binary, and would keep other documents.
 */
final class Collations {
    private final MongoConnection connection;
    private final boolean comparesText;

    /** Null until the catalog has been read. */
    private @Nullable Boolean anyCollated;

    Collations(MongoConnection connection) {
        this.connection = connection;
        this.comparesText = connection.settings.pipeline.isView() && connection.settings.pipeline.mayCompareText();
    }

    boolean apply() {
        if (anyCollated == null) {
            anyCollated = comparesText && isAnyCollated();
        }
        return anyCollated;
    }

    /** Returns true if collations apply from this event on, so that the later ones must be read again. */
    boolean beginAt(MongoEvent event) {
        if (!comparesText || event.documentKey != null || apply()) {
            return false;
        }
        anyCollated = event.operation.equals("rename")
                ? connection.settings.namespaces.captures(event.renamedTo()) && isAnyCollated()
                : event.described("collation") != null;
        return anyCollated;
    }

    private boolean isAnyCollated() {
        return connection.mayCapture(Filters.exists("options.collation"));
    }
}
