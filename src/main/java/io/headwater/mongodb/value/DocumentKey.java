package io.headwater.mongodb.value;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headwater.model.Identity;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
import io.headwater.model.value.Visitor;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A document's identity: its {@code _id} and, since that can recur across shards, its shard key.
 *
 * @param shard value by dotted path. Nulls are left out, as a shard key takes null and missing for the same
 * @param uuids how a walk shows legacy UUIDs. The identity and lookups keep them as they are stored
 */
public record DocumentKey(BsonSlice id, Map<String, BsonSlice> shard, LegacyUuids uuids) implements Value {
    public DocumentKey(BsonSlice id, Map<String, BsonSlice> shard) {
        this(id, shard, LegacyUuids.BYTES);
    }

    /** From an event's {@code documentKey}, whose names are dotted paths. */
    public static DocumentKey ofEvent(BsonSlice documentKey) {
        Map<String, BsonSlice> shard = Map.of();
        for (BsonFields field = documentKey.fields(); field.next(); ) {
            if (!isWithinId(field.name()) && !field.value().isNull()) {
                shard = shard.isEmpty() ? new TreeMap<>() : shard;
                shard.put(field.name(), field.value());
            }
        }
        return new DocumentKey(documentKey.require("_id"), shard);
    }

    public static DocumentKey ofDocument(BsonSlice document, Collection<String> shardKey) {
        Map<String, BsonSlice> shard = shardKey.isEmpty() ? Map.of() : new TreeMap<>();
        for (String path : shardKey) {
            BsonSlice value = valueAt(document, path);
            if (value != null && !value.isNull()) {
                shard.put(path, value);
            }
        }
        return new DocumentKey(document.require("_id"), shard);
    }

    /** What a document has at one of its shard key's paths. */
    public static @Nullable BsonSlice valueAt(BsonSlice document, String path) {
        BsonSlice value = document;
        for (String name : steps(path)) {
            value = value == null ? null : value.get(name);
        }
        return value;
    }

    /** The inverse of {@link #identity}. Throws {@link IllegalArgumentException} for text that it would not give. */
    public static DocumentKey ofIdentity(Identity identity) {
        try {
            List<@Nullable String> parts = identity.parts();
            Map<String, BsonSlice> shard = new TreeMap<>();
            BsonSlice shardKey = BsonKeyParser.json(requireNonNullElse(parts.get(2), "{}"));
            for (BsonFields field = shardKey.fields(); shardKey.isDocument() && field.next(); ) {
                shard.put(field.name(), field.value());
            }
            BsonKeyText id = new BsonKeyText(requireNonNull(parts.get(0)), requireNonNull(parts.get(1)));
            DocumentKey key = new DocumentKey(BsonKeyParser.parse(id), shard);
            if (key.identity().equals(identity)) {
                return key;
            }
        } catch (RuntimeException malformed) {
            throw new IllegalArgumentException("not the key of a document", malformed);
        }
        throw new IllegalArgumentException("not the key of a document");
    }

    public static boolean isWithinId(String path) {
        return path.equals("_id") || path.startsWith("_id.");
    }

    public static List<String> steps(String path) {
        return List.of(path.split("\\.", -1));
    }

    public DocumentKey shownWith(LegacyUuids other) {
        return other == uuids ? this : new DocumentKey(id, shard, other);
    }

    public Identity identity() {
        BsonKeyText text = BsonKeyText.of(id);
        return Identity.of(text.text(), text.type(), shard.isEmpty() ? null : BsonKeyText.json(this::walkShard));
    }

    /** The identity as part of a document, nested as the document is. */
    public BsonSlice asDocument() {
        BsonSlice document = SliceBuilder.document("_id", id);
        for (Map.Entry<String, BsonSlice> field : shard.entrySet()) {
            document = SliceBuilder.with(document, steps(field.getKey()), field.getValue());
        }
        return document;
    }

    @Override
    public void walk(Visitor visitor) {
        (shard.isEmpty() ? Tree.object("_id", uuids.convert(id)) : uuids.convert(asDocument())).walk(visitor);
    }

    private void walkShard(Visitor visitor) {
        visitor.beginObject();
        shard.forEach(visitor::field);
        visitor.endObject();
    }
}
