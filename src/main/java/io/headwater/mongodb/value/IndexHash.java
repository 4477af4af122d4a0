package io.headwater.mongodb.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.model.value.ByteWords;
import io.headwater.model.value.Hash;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.bson.types.Decimal128;

/** What the server's {@code $toHashedIndexKey} gives. Hashed indexes store it, so it cannot change. */
public final class IndexHash {
    private static final int SEED = 0;
    private static final BigDecimal LEAST = BigDecimal.valueOf(Long.MIN_VALUE);
    private static final BigDecimal GREATEST = BigDecimal.valueOf(Long.MAX_VALUE);

    private final ByteArrayOutputStream input = new ByteArrayOutputStream();

    private IndexHash(byte type) {
        addInt(SEED);
        addInt(rank(type));
    }

    public static long of(String text) {
        byte[] utf8 = (text + "\0").getBytes(UTF_8);
        IndexHash hash = new IndexHash(BsonSlice.STRING);
        hash.addInt(utf8.length);
        hash.input.writeBytes(utf8);
        return hash.result();
    }

    public static long of(long number) {
        IndexHash hash = new IndexHash(BsonSlice.INT64);
        hash.addLong(number);
        return hash.result();
    }

    public static long of(BsonSlice value) {
        IndexHash hash = new IndexHash(value.type);
        hash.addValue(value);
        return hash.result();
    }

    private void addValue(BsonSlice value) {
        switch (value.type) {
            case BsonSlice.INT32, BsonSlice.INT64 -> addLong(value.number());
            case BsonSlice.DOUBLE -> {
                double number = value.toDouble();
                // Early servers overflowed on this one value, and the hash has kept that.
                addLong(number == 0x1p63 ? Long.MIN_VALUE : (long) number);
            }
            case BsonSlice.DECIMAL -> addLong(rounded(value.decimal()));
            case BsonSlice.DOCUMENT, BsonSlice.ARRAY -> addFields(value.bytes, value.at);
            case BsonSlice.CODE_WITH_SCOPE -> {
                int codeBytes = BsonSlice.int32(value.bytes, value.at + 4);
                input.write(value.bytes, value.at + 8, codeBytes);
                addFields(value.bytes, value.at + 8 + codeBytes);
            }
            default -> input.write(value.bytes, value.at, value.size());
        }
    }

    private void addFields(byte[] bytes, int document) {
        for (int at = document + 4; bytes[at] != 0; ) {
            BsonSlice value = new BsonSlice(bytes, bytes[at], ByteWords.firstZero(bytes, at + 1) + 1);
            addInt(rank(value.type));
            input.write(bytes, at + 1, value.at - at - 1);
            addValue(value);
            at = value.at + value.size();
        }
        addInt(0);
    }

    private static long rounded(Decimal128 number) {
        // The driver takes NaN for infinite too.
        if (number.isNaN()) {
            return 0;
        }
        if (number.isInfinite()) {
            return number.isNegative() ? Long.MIN_VALUE : Long.MAX_VALUE;
        }
        // By way of text, since the driver refuses to convert a negative zero.
        return new BigDecimal(number.toString())
                .max(LEAST)
                .min(GREATEST)
                .setScale(0, RoundingMode.HALF_EVEN)
                .longValue();
    }

    /** A type's place in the server's sort order. Types that compare with each other share one. */
    private static int rank(byte type) {
        return switch (type) {
            case BsonSlice.UNDEFINED -> 0;
            case BsonSlice.NULL -> 5;
            case BsonSlice.INT32, BsonSlice.INT64, BsonSlice.DOUBLE, BsonSlice.DECIMAL -> 10;
            case BsonSlice.STRING, BsonSlice.SYMBOL -> 15;
            case BsonSlice.DOCUMENT -> 20;
            case BsonSlice.ARRAY -> 25;
            case BsonSlice.BINARY -> 30;
            case BsonSlice.OBJECT_ID -> 35;
            case BsonSlice.BOOLEAN -> 40;
            case BsonSlice.DATE -> 45;
            case BsonSlice.TIMESTAMP -> 47;
            case BsonSlice.REGEX -> 50;
            case BsonSlice.DB_POINTER -> 55;
            case BsonSlice.CODE -> 60;
            case BsonSlice.CODE_WITH_SCOPE -> 65;
            // MinKey and MaxKey.
            default -> type;
        };
    }

    private void addInt(int number) {
        input.writeBytes(ByteBuffer.allocate(4)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(number)
                .array());
    }

    private void addLong(long number) {
        input.writeBytes(ByteBuffer.allocate(8)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(number)
                .array());
    }

    private long result() {
        return ByteBuffer.wrap(Hash.digest("MD5", input.toByteArray()))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong();
    }
}
