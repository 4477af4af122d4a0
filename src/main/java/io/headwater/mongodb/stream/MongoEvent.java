package io.headwater.mongodb.stream;

import static java.util.Objects.requireNonNull;

import io.headwater.model.Origin;
import io.headwater.model.Table;
import io.headwater.mongodb.config.UserPipeline;
import io.headwater.mongodb.layout.ServerEvent;
import io.headwater.mongodb.value.BsonFields;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DocumentKey;
import java.util.List;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** The fields of a change event, found in one pass. Documents are slices of the event's bytes, not copies. */
final class MongoEvent {
    final BsonSlice raw;
    final String token;
    final @Nullable BsonValue typeBits;
    String operation = "";
    long clusterTime;

    @Nullable
    BsonSlice documentKey;

    @Nullable
    BsonSlice after;

    @Nullable
    BsonSlice before;

    @Nullable
    BsonSlice update;

    /** In a view, the images as the server keeps them. No record may show these. */
    @Nullable
    BsonSlice unfilteredAfter;

    @Nullable
    BsonSlice unfilteredBefore;

    /** Whether {@link #before} and {@link #after} are the outcome of an {@link ImageFilter}. */
    boolean filtered;

    boolean wasOutsideView;
    boolean isOutsideView;

    /** False if the update touched no field on which the view depends. */
    boolean mayLeaveView = true;

    /** Whether more fragments of this event follow. */
    boolean incomplete;

    /** Whether {@link #after} is the outcome of a lookup. */
    boolean lookedUp;

    @Nullable
    BsonSlice session;

    long transactionNumber = -1;

    private @Nullable BsonSlice namespace;
    private @Nullable BsonSlice collectionUuid;
    private long wallTime;

    /** Where fragments were joined, a field that each of them has keeps its last value. */
    MongoEvent(BsonSlice raw) {
        this.raw = raw;
        BsonSlice id = null;
        boolean hasAfter = true;
        boolean hasBefore = true;
        for (BsonFields field = raw.fields(); field.next(); ) {
            switch (field.name()) {
                case "_id" -> id = field.value();
                case "operationType" -> operation = field.value().name();
                case "clusterTime" -> clusterTime = field.value().number();
                case "wallTime" -> wallTime = field.value().number();
                case "ns" -> namespace = field.value();
                case "collectionUUID" -> collectionUuid = field.value();
                case "documentKey" -> documentKey = field.value();
                case "fullDocument" -> after = field.value();
                case "fullDocumentBeforeChange" -> before = field.value();
                case "updateDescription" -> update = field.value();
                case "lsid" -> session = field.value();
                case "txnNumber" -> transactionNumber = field.value().number();
                case "splitEvent" ->
                    incomplete = field.value().require("fragment").number()
                            < field.value().require("of").number();
                case UserPipeline.HAS_AFTER -> hasAfter = field.value().isTrue();
                case UserPipeline.HAS_BEFORE -> hasBefore = field.value().isTrue();
                case UserPipeline.UNFILTERED_AFTER -> unfilteredAfter = ifDocument(field.value());
                case UserPipeline.UNFILTERED_BEFORE -> unfilteredBefore = ifDocument(field.value());
                case UserPipeline.MAY_LEAVE -> mayLeaveView = field.value().isTrue();
                default -> {}
            }
        }
        after = hasAfter ? ifDocument(after) : null;
        before = hasBefore ? ifDocument(before) : null;
        token = requireNonNull(id).require("_data").text();
        BsonSlice bits = id.get("_typeBits");
        typeBits = bits == null ? null : bits.decode();
    }

    private static @Nullable BsonSlice ifDocument(@Nullable BsonSlice value) {
        return value != null && value.isDocument() ? value : null;
    }

    /** @param image what the view's stages leave of one image, or null if it is outside the view */
    void setFiltered(boolean isBefore, @Nullable BsonSlice image) {
        filtered = true;
        if (isBefore) {
            before = image;
            wasOutsideView = image == null;
        } else {
            after = image;
            isOutsideView = image == null;
        }
    }

    /** With the documents that were fetched for it. */
    int bytes() {
        return raw.size()
                + ((lookedUp || filtered) && after != null ? after.size() : 0)
                + (filtered && before != null ? before.size() : 0);
    }

    private static Table table(BsonSlice namespace) {
        return new Table(
                namespace.require("db").name(), namespace.require("coll").name());
    }

    Table table() {
        return table(requireNonNull(namespace));
    }

    Table renamedTo() {
        return table(raw.require("to"));
    }

    DocumentKey key() {
        return DocumentKey.ofEvent(requireNonNull(documentKey));
    }

    long commitMillis() {
        return wallTime != 0 ? wallTime : (clusterTime >>> 32) * 1000;
    }

    BsonValue collectionUuid() {
        return requireNonNull(collectionUuid).binary();
    }

    /** The server reports the drop of a view or a time series too, but only a collection has a UUID. */
    boolean dropsCollection() {
        return operation.equals("drop") && collectionUuid != null;
    }

    Origin origin(@Nullable String transaction, @Nullable ServerEvent server) {
        return new Origin(commitMillis(), transaction, List.of(clusterTime & 0xFFFF_FFFFL), server);
    }

    /** A field of {@code operationDescription}. */
    @Nullable
    BsonSlice described(String name) {
        BsonSlice description = raw.get("operationDescription");
        return description == null ? null : description.get(name);
    }
}
