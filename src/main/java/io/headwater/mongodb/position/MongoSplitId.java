package io.headwater.mongodb.position;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.model.Table;
import io.headwater.model.value.Hash;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.Document;

/** One of {@code mongodb.streams} change streams. It owns the collections whose names hash to its number. */
public record MongoSplitId(int index, int count) {
    public static final int MAX_STREAMS = 16;

    /** Every count up to {@link #MAX_STREAMS} divides this, so a hash's remainder by it settles all of the hash's owners. */
    static final int HASH_CLASSES = 720_720;

    private static final Pattern ID = Pattern.compile("stream-(\\d\\d?)-of-(\\d\\d?)");

    public static Stream<MongoSplitId> all(int count) {
        return IntStream.range(0, count).mapToObj(index -> new MongoSplitId(index, count));
    }

    public static MongoSplitId parse(String id) {
        Matcher parts = ID.matcher(id);
        if (parts.matches()) {
            MongoSplitId splitId =
                    new MongoSplitId(Integer.parseInt(parts.group(1)) - 1, Integer.parseInt(parts.group(2)));
            if (splitId.index >= 0 && splitId.index < splitId.count && splitId.count <= MAX_STREAMS) {
                return splitId;
            }
        }
        throw new IllegalArgumentException("a MongoDB split is named like stream-1-of-1");
    }

    public String id() {
        return "stream-" + (index + 1) + "-of-" + count;
    }

    public boolean owns(Table table) {
        return count == 1 || ownsHash(hash(table.qualifiedName()));
    }

    boolean ownsHash(long hash) {
        return Math.abs(hash % count) == index;
    }

    /** {@link #owns} as an expression over {@code name}. */
    public Object expression(Document name) {
        Document remainder = new Document("$mod", List.of(new Document("$toHashedIndexKey", name), count));
        return count == 1 ? true : new Document("$eq", List.of(new Document("$abs", remainder), index));
    }

    /** What {@code $toHashedIndexKey} gives for a string. Hashed indexes store it, so it cannot change. */
    private static long hash(String name) {
        byte[] utf8 = name.getBytes(UTF_8);
        int seed = 0;
        int stringType = 15;
        ByteBuffer input = ByteBuffer.allocate(utf8.length + 13).order(ByteOrder.LITTLE_ENDIAN);
        input.putInt(seed).putInt(stringType).putInt(utf8.length + 1).put(utf8);
        return ByteBuffer.wrap(Hash.digest("MD5", input.array()))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong();
    }
}
