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
                    out.field(path, value);
                }
            }
            if (!server.shardKey().contains("_id")) {
                out.field("_id", document.require("_id"));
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
                case "_id", "clusterTime", "wallTime", "lsid", "txnNumber" -> out.field(field.name(), field.value());
                case "operationType" -> operationType(change, out);
                case "ns" -> {
                    if (change.after() != null && !(changesOnly && delta != null)) {
                        out.field("fullDocument", change.after());
                    }
                    out.field("ns", field.value());
                }
                case "documentKey" -> {
                    out.field("documentKey", json -> json.number(key));
                    if (delta != null) {
                        out.field("updateDescription", description(delta));
                    }
                }
                default -> {}
            }
        }
        if (showsBefore && change.operation() != Operation.CREATE) {
            out.field("fullDocumentBeforeChange", change.before());
        }
    }

    /** A snapshot row is laid out as a copied one is. A repair's delete has what a sink needs. */
    private static void unstreamed(Change change, String key, Visitor out) {
        if (change.after() != null) {
            out.field("_id", Tree.object("_id", ((DocumentKey) change.identityFields()).id(), "copyingData", true));
        }
        out.field("operationType");
        out.text(change.after() != null ? "insert" : "delete");
        out.field("documentKey", json -> json.number(key));
        if (change.after() != null) {
            out.field("fullDocument", change.after());
        }
        out.field(
                "ns",
                Tree.object(
                        "db", change.table().database(), "coll", change.table().name()));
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

    private static Value description(Delta delta) {
        return Tree.object(
                "updatedFields",
                UpdatedPaths.updatedFields(delta),
                "removedFields",
                Tree.list(delta.removed(), UpdatedPaths::dotted),
                "truncatedArrays",
                Tree.list(
                        delta.truncated(),
                        cut -> Tree.object("field", UpdatedPaths.dotted(cut.path()), "newSize", (long) cut.size())));
    }
}
