package io.headwater.mongodb.stream;

import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.position.MongoPosition;
import io.headwater.mongodb.position.StreamLabel;
import org.bson.BsonTimestamp;
import org.jspecify.annotations.Nullable;

/**
 * Whether a stream asks for pre- and post-images. Asking has the server search for both at every update, also in a
 * collection that keeps none. So a stream stops asking once it is past a time at which no captured collection kept
 * them, and asks again from any event that may have changed that.
 */
final class PrePostImages {
    private final MongoConnection connection;
    private final StreamLabel label;
    private boolean asked;

    /** Whether the catalog has been read since the last event that may have changed it. */
    private boolean checked;

    /**
     * Which collections kept images at a connector's start position is unknown, so the catalog's present state is used.
     */
    private boolean atStart;

    /** A time at which no collection kept images. */
    private @Nullable BsonTimestamp noneAt;

    PrePostImages(MongoConnection connection, StreamLabel label, MongoPosition from) {
        this.connection = connection;
        this.label = label;
        asked = !from.filter().equals(label.text(false));
        atStart = from.filter().isEmpty() && from.sent().isEmpty();
    }

    boolean areAsked() {
        return asked;
    }

    /** For {@link MongoPosition#filter}. */
    String filter() {
        return label.text(asked);
    }

    /** Returns true if the events after this one were read without images that they may have. */
    boolean beginAt(MongoEvent event) {
        boolean mayChange = event.operation.equals("rename")
                ? connection.settings.namespaces.captures(event.renamedTo())
                : event.documentKey == null && event.described("changeStreamPreAndPostImages") != null;
        if (!mayChange) {
            return false;
        }
        boolean begin = !asked;
        asked = true;
        checked = false;
        atStart = false;
        noneAt = null;
        return begin;
    }

    /** Called before each read, once all earlier events have been handed on. */
    void readFrom(MongoPosition position) {
        // What changes before a start in the future is in no event, so the catalog is read only once that has come.
        if (asked && !checked && connection.now().getTime() >= position.time().getTime()) {
            if (!areNeeded()) {
                noneAt = atStart ? new BsonTimestamp() : connection.now();
            }
            checked = true;
        }
        if (noneAt != null && position.time().compareTo(noneAt) > 0) {
            asked = false;
        }
    }

    private boolean areNeeded() {
        // A condition can tell a null image, in a stream that asks for images, from an absent one in any other.
        return connection.settings.pipeline.testsPreImages() || connection.mayCapture(MongoConnection.KEEPS_IMAGES);
    }
}
