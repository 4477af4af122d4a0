package io.headwater.mongodb.layout;

import static java.util.Objects.requireNonNull;

import io.headwater.model.Change;
import io.headwater.model.Delta;
import io.headwater.model.Operation;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
import io.headwater.model.value.Visitor;
import io.headwater.mongodb.value.BsonFields;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DocumentKey;
import org.jspecify.annotations.Nullable;

/**
 * A change as the event that MongoDB's connector would get from the server. Rows and changed paths come from the
 * change, which the field rules have seen, and only metadata from the server's event.
 *
 * @param changesOnly whether an update lacks its document
 */
record MongoChangeEvents(boolean showsBefore, boolean changesOnly) {
    /**
     * A snapshot row gets the key that the server would give its changes. MongoDB's connector leaves out the shard key
     * there, so its topics keep such a row for ever.
     */
    static Value documentKey(Change change) {
        ServerEvent server = ServerEvent.of(change);
        BsonSlice event = server.event();
        boolean isNewKey = change.operation() == Operation.CREATE
                && !server.shardKey().isEmpty()
                && event != null
                && !event.require("operationType").name().equals("insert");
        if (event != null && !isNewKey) {
            return event.require("documentKey");
        }
        BsonSlice document = (BsonSlice) requireNonNull(change.after());
        return out -> {
            out.beginObject();
            for (String path : server.shardKey()) {
                BsonSlice value = DocumentKey.valueAt(document, path);
                if (value != null) {
                    field(path, value, out);
                }
            }
            if (!server.shardKey().contains("_id")) {
                field("_id", document.require("_id"), out);
            }
            out.endObject();
        };
    }

    /** The event, for a {@code DriverJson} in whose style the key is written. */
    Value of(Change change, String key) {
        BsonSlice event = ServerEvent.of(change).event();
        return out -> {
            out.beginObject();
            if (event != null) {
                streamed(change, event, key, out);
            } else {
                unstreamed(change, key, out);
            }
            out.endObject();
        };
    }

    /** The order of the fields is the server's, which differs between its releases. */
    private void streamed(Change change, BsonSlice event, String key, Visitor out) {
        Delta delta = change.delta();
        for (BsonFields field = event.fields(); field.next(); ) {
            switch (field.name()) {
                case "_id", "clusterTime", "wallTime", "lsid", "txnNumber" -> field(field.name(), field.value(), out);
                case "operationType" -> operationType(change, out);
                case "ns" -> {
                    if (change.after() != null && !(changesOnly && delta != null)) {
                        field("fullDocument", change.after(), out);
                    }
                    field("ns", field.value(), out);
                }
                case "documentKey" -> {
                    field("documentKey", json -> json.number(key), out);
                    if (delta != null) {
                        field("updateDescription", json -> description(delta, json), out);
                    }
                }
                default -> {}
            }
        }
        if (showsBefore && change.operation() != Operation.CREATE) {
            field("fullDocumentBeforeChange", change.before(), out);
        }
    }

    /** A snapshot row is laid out as a copied one is. A repair's delete has what a sink needs. */
    private static void unstreamed(Change change, String key, Visitor out) {
        if (change.after() != null) {
            field("_id", Tree.object("_id", ((DocumentKey) change.identityFields()).id(), "copyingData", true), out);
        }
        out.field("operationType");
        out.text(change.after() != null ? "insert" : "delete");
        field("documentKey", json -> json.number(key), out);
        if (change.after() != null) {
            field("fullDocument", change.after(), out);
        }
        field(
                "ns",
                Tree.object(
                        "db", change.table().database(), "coll", change.table().name()),
                out);
    }

    private static void operationType(Change change, Visitor out) {
        out.field("operationType");
        out.text(
                switch (change.operation()) {
                    case READ, CREATE -> "insert";
                    case UPDATE -> change.delta() == null && change.after() != null ? "replace" : "update";
                    case DELETE -> "delete";
                });
    }

    private static void description(Delta delta, Visitor out) {
        out.beginObject();
        field("updatedFields", UpdatedPaths.updatedFields(delta), out);
        out.field("removedFields");
        out.beginList();
        delta.removed().forEach(path -> out.text(UpdatedPaths.dotted(path)));
        out.endList();
        out.field("truncatedArrays");
        out.beginList();
        for (Delta.Truncation cut : delta.truncated()) {
            Tree.object("field", UpdatedPaths.dotted(cut.path()), "newSize", (long) cut.size())
                    .walk(out);
        }
        out.endList();
        out.endObject();
    }

    private static void field(String name, @Nullable Value value, Visitor out) {
        out.field(name);
        if (value == null) {
            out.nullValue();
        } else {
            value.walk(out);
        }
    }
}
