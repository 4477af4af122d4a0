package io.headwater.mongodb.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headwater.model.SourceException;
import io.headwater.model.value.ByteWords;
import io.headwater.model.value.ExactText;
import io.headwater.model.value.FieldNameCache;
import io.headwater.model.value.Value;
import io.headwater.model.value.Visitor;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.bson.BsonBinary;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.bson.types.Decimal128;
import org.jspecify.annotations.Nullable;

/**
 * One BSON value inside a byte array.
 *
 * <p>Not a record, since two slices are compared by what they mean, not by where they lie.
 */
public final class BsonSlice implements Value {
    static final byte DOUBLE = 1;
    static final byte STRING = 2;
    public static final byte DOCUMENT = 3;
    static final byte ARRAY = 4;
    static final byte BINARY = 5;
    static final byte UNDEFINED = 6;
    static final byte OBJECT_ID = 7;
    static final byte BOOLEAN = 8;
    static final byte DATE = 9;
    static final byte NULL = 10;
    static final byte REGEX = 11;
    static final byte DB_POINTER = 12;
    static final byte CODE = 13;
    static final byte SYMBOL = 14;
    static final byte CODE_WITH_SCOPE = 15;
    static final byte INT32 = 16;
    static final byte TIMESTAMP = 17;
    static final byte INT64 = 18;
    static final byte DECIMAL = 19;
    static final byte MAX_KEY = 127;
    static final byte MIN_KEY = -1;

    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    final byte[] bytes;
    final byte type;
    final int at;

    public BsonSlice(byte[] bytes, byte type, int at) {
        this.bytes = bytes;
        this.type = type;
        this.at = at;
    }

    public static BsonSlice of(BsonDocument document) {
        RawBsonDocument raw = document instanceof RawBsonDocument already
                ? already
                : new RawBsonDocument(document, new BsonDocumentCodec());
        ByteBuffer buffer = raw.getByteBuffer().asNIO();
        return new BsonSlice(buffer.array(), DOCUMENT, buffer.arrayOffset() + buffer.position());
    }

    public static BsonSlice ofValue(BsonValue value) {
        return of(new BsonDocument("", value)).require("");
    }

    /** One document with the fields of several. */
    public static BsonSlice join(List<BsonSlice> documents) {
        int size =
                5 + documents.stream().mapToInt(document -> document.size() - 5).sum();
        ByteBuffer joined =
                ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN).putInt(size);
        documents.forEach(document -> joined.put(document.bytes, document.at + 4, document.size() - 5));
        return new BsonSlice(joined.array(), DOCUMENT, 0);
    }

    @Override
    public void walk(Visitor visitor) {
        BsonWalker.value(bytes, type, at, visitor, visitor.isExact());
    }

    public int size() {
        return size(bytes, type, at);
    }

    public boolean isDocument() {
        return type == DOCUMENT;
    }

    public boolean isArray() {
        return type == ARRAY;
    }

    public boolean isNull() {
        return type == NULL;
    }

    public boolean isMaxKey() {
        return type == MAX_KEY;
    }

    public boolean isText() {
        return type == STRING;
    }

    /** The fields of a document, or the elements of an array. */
    public BsonFields fields() {
        return new BsonFields(bytes, at);
    }

    public @Nullable BsonSlice get(String name) {
        if (isDocument()) {
            for (BsonFields field = fields(); field.next(); ) {
                if (field.name().equals(name)) {
                    return field.value();
                }
            }
        }
        return null;
    }

    /** A field that the server always sends. */
    public BsonSlice require(String name) {
        return requireNonNull(get(name), name);
    }

    public BsonSlice copy() {
        return new BsonSlice(Arrays.copyOfRange(bytes, at, at + size()), type, 0);
    }

    public String text() {
        return textAt(at);
    }

    /** The text as {@link ExactText}. */
    public String exactText() {
        return exactTextAt(at);
    }

    public boolean hasSameBytes(BsonSlice other) {
        return type == other.type
                && Arrays.equals(bytes, at, at + size(), other.bytes, other.at, other.at + other.size());
    }

    /** As text, through a cache. For values that recur, such as a collection's name. */
    public String name() {
        return FieldNameCache.of(bytes, at + 4, int32(bytes, at) - 1);
    }

    /** The value of an integer, or the 64 bits of a date or a timestamp. */
    public long number() {
        return type == INT32 ? int32(bytes, at) : int64(bytes, at);
    }

    /** The nearest double to a number of any type, and NaN for any other value. */
    public double toDouble() {
        return switch (type) {
            case INT32, INT64 -> (double) number();
            case DOUBLE -> Double.longBitsToDouble(int64(bytes, at));
            case DECIMAL -> Double.parseDouble(decimal().toString());
            default -> Double.NaN;
        };
    }

    Decimal128 decimal() {
        return Decimal128.fromIEEE754BIDEncoding(int64(bytes, at + 8), int64(bytes, at));
    }

    public BsonBinary binary() {
        return new BsonBinary(bytes[at + 4], Arrays.copyOfRange(bytes, at + 5, at + size()));
    }

    public boolean isTrue() {
        return type == BOOLEAN && bytes[at] != 0;
    }

    /** A document as the driver sends it unchanged. */
    public RawBsonDocument raw() {
        return new RawBsonDocument(bytes, at, size());
    }

    /** The driver's form of the value. It can differ from what is stored, so ids go back through {@link #raw}. */
    public BsonValue decode() {
        int size = size();
        ByteBuffer holder = ByteBuffer.allocate(size + 7).order(ByteOrder.LITTLE_ENDIAN);
        holder.putInt(size + 7).put(type).put((byte) 0).put(bytes, at, size);
        return requireNonNull(new RawBsonDocument(holder.array())
                .decode(new BsonDocumentCodec())
                .get(""));
    }

    String textAt(int start) {
        return new String(bytes, start + 4, int32(bytes, start) - 1, UTF_8);
    }

    String exactTextAt(int start) {
        return ExactText.of(textAt(start), bytes, start + 4, int32(bytes, start) - 1);
    }

    static int int32(byte[] bytes, int at) {
        return (int) INT.get(bytes, at);
    }

    static long int64(byte[] bytes, int at) {
        return ByteWords.word(bytes, at);
    }

    static int size(byte[] bytes, byte type, int at) {
        return switch (type) {
            case NULL, UNDEFINED, MIN_KEY, MAX_KEY -> 0;
            case BOOLEAN -> 1;
            case INT32 -> 4;
            case DOUBLE, DATE, TIMESTAMP, INT64 -> 8;
            case OBJECT_ID -> 12;
            case DECIMAL -> 16;
            case DOCUMENT, ARRAY, CODE_WITH_SCOPE -> int32(bytes, at);
            case STRING, CODE, SYMBOL -> 4 + int32(bytes, at);
            case BINARY -> 5 + int32(bytes, at);
            case DB_POINTER -> 16 + int32(bytes, at);
            case REGEX -> ByteWords.firstZero(bytes, ByteWords.firstZero(bytes, at) + 1) + 1 - at;
            default ->
                throw SourceException.fatal("A document has the unknown BSON type " + type + ". Upgrade Headwater.");
        };
    }
}
