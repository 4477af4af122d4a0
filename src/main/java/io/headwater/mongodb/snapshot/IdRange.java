package io.headwater.mongodb.snapshot;

import io.headwater.mongodb.position.Buckets;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.SliceBuilder;
import io.headwater.spi.Position;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonBinary;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonMaxKey;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.json.JsonMode;
import org.bson.json.JsonWriterSettings;
import org.jspecify.annotations.Nullable;

/**
 * A part of a collection's {@code _id} index, whose order holds across types.
 *
 * @param from inclusive, or null for the start
 * @param to exclusive, or null for the end
 * @param sent the shard keys of the rows at {@code from} that are done, since an {@code _id} can be on several shards;
 *     empty text stands for none
 * @param buckets those whose rows are read
 */
public record IdRange(@Nullable BsonSlice from, @Nullable BsonSlice to, List<String> sent, Buckets buckets)
        implements Position {
    public static final IdRange ALL = new IdRange(null, null, List.of());

    /** A scan with only a lower bound stops short of MaxKey, so that one {@code _id} is a last range of its own. */
    static final IdRange MAX_KEY = new IdRange(BsonSlice.ofValue(new BsonMaxKey()), null, List.of());

    /** Ends the name of a bound that Extended JSON would alter, and that is stored as the BSON of {@code {_id: ...}}. */
    private static final String AS_BSON = "_bson";

    private static final JsonWriterSettings EXACT =
            JsonWriterSettings.builder().outputMode(JsonMode.EXTENDED).build();

    public IdRange(@Nullable BsonSlice from, @Nullable BsonSlice to, List<String> sent) {
        this(from, to, sent, Buckets.ALL);
    }

    public static IdRange parse(String text) {
        BsonDocument fields = BsonDocument.parse(text);
        BsonArray buckets = fields.getArray("buckets", null);
        return new IdRange(
                bound(fields, "from"),
                bound(fields, "to"),
                fields.getArray("sent", new BsonArray()).stream()
                        .map(key -> key.asString().getValue())
                        .toList(),
                buckets == null
                        ? Buckets.ALL
                        : new Buckets(
                                buckets.get(0).asNumber().intValue(),
                                buckets.get(1).asNumber().intValue()));
    }

    public IdRange within(Buckets share) {
        return new IdRange(from, to, sent, buckets.within(share));
    }

    /** Whether its query has {@code min} or {@code max}. */
    boolean hasIndexBounds() {
        return from == null ? to != null : !from.isMaxKey();
    }

    @Override
    public String text() {
        BsonDocument fields = new BsonDocument();
        if (from != null) {
            put(fields, "from", from);
        }
        if (to != null) {
            put(fields, "to", to);
        }
        if (!sent.isEmpty()) {
            fields.put("sent", new BsonArray(sent.stream().map(BsonString::new).toList()));
        }
        if (!buckets.equals(Buckets.ALL)) {
            fields.put("buckets", new BsonArray(List.of(new BsonInt32(buckets.from()), new BsonInt32(buckets.to()))));
        }
        return fields.toJson(EXACT);
    }

    /** A bound as an index key or a filter. */
    static RawBsonDocument key(BsonSlice id) {
        return SliceBuilder.document("_id", id).raw();
    }

    private static @Nullable BsonSlice bound(BsonDocument fields, String name) {
        if (fields.containsKey(name + AS_BSON)) {
            return BsonSlice.of(
                            new RawBsonDocument(fields.getBinary(name + AS_BSON).getData()))
                    .require("_id")
                    .copy();
        }
        BsonValue value = fields.get(name);
        return value == null ? null : BsonSlice.ofValue(value);
    }

    private static void put(BsonDocument fields, String name, BsonSlice id) {
        if (survivesJson(id)) {
            fields.put(name, id.decode());
        } else {
            fields.put(name + AS_BSON, new BsonBinary(key(id).getByteBuffer().array()));
        }
    }

    private static boolean survivesJson(BsonSlice id) {
        try {
            return BsonSlice.of(BsonDocument.parse(key(id).toJson(EXACT)))
                    .require("_id")
                    .hasSameBytes(id);
        } catch (RuntimeException refusedByTheDriver) {
            return false;
        }
    }
}
