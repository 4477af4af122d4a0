package io.headwater.mongodb;

import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonBinary;
import org.bson.BsonBoolean;
import org.bson.BsonDateTime;
import org.bson.BsonDbPointer;
import org.bson.BsonDecimal128;
import org.bson.BsonDocument;
import org.bson.BsonDouble;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonJavaScript;
import org.bson.BsonJavaScriptWithScope;
import org.bson.BsonMaxKey;
import org.bson.BsonMinKey;
import org.bson.BsonNull;
import org.bson.BsonObjectId;
import org.bson.BsonRegularExpression;
import org.bson.BsonString;
import org.bson.BsonSymbol;
import org.bson.BsonTimestamp;
import org.bson.BsonType;
import org.bson.BsonUndefined;
import org.bson.BsonValue;
import org.bson.types.Decimal128;
import org.bson.types.ObjectId;

/** Generates documents and values of every BSON type. */
record RandomBson(Random random) {
    private static final List<String> PIECES =
            List.of("a", "b", "long_name_", "1", ".", " ", "\"", "\\", "\n", "\u007f", "é", "水", "\ufffd", "😀", "📩");

    private static final List<BsonType> TYPES = List.of(BsonType.values());

    BsonDocument document(int depth) {
        BsonDocument document = new BsonDocument();
        for (int fields = random.nextInt(6); fields > 0; fields--) {
            document.put(text(), value(depth - 1));
        }
        return document;
    }

    BsonValue value(int depth) {
        return switch (TYPES.get(random.nextInt(TYPES.size()))) {
            case END_OF_DOCUMENT, DOCUMENT -> depth > 0 ? document(depth) : new BsonDocument();
            case ARRAY ->
                new BsonArray(Stream.generate(() -> value(depth - 1))
                        .limit(depth > 0 ? random.nextInt(4) : 0)
                        .toList());
            case DOUBLE ->
                new BsonDouble(
                        random.nextBoolean()
                                ? Double.longBitsToDouble(random.nextLong())
                                : random.nextInt(9999) / 100.0);
            case STRING -> new BsonString(text() + (random.nextBoolean() ? "" : "\0" + text()));
            case BINARY ->
                random.nextBoolean()
                        ? new BsonBinary(new UUID(random.nextLong(), random.nextLong()))
                        : new BsonBinary(new byte[] {0, 2, 3, 5, -128}[random.nextInt(5)], bytes(random.nextInt(20)));
            case UNDEFINED -> new BsonUndefined();
            case OBJECT_ID -> new BsonObjectId(new ObjectId(bytes(12)));
            case BOOLEAN -> BsonBoolean.valueOf(random.nextBoolean());
            case DATE_TIME -> new BsonDateTime(number());
            case NULL -> BsonNull.VALUE;
            case REGULAR_EXPRESSION -> new BsonRegularExpression(text(), "imsx".substring(random.nextInt(5)));
            case DB_POINTER -> new BsonDbPointer(text(), new ObjectId(bytes(12)));
            case JAVASCRIPT -> new BsonJavaScript(text());
            case SYMBOL -> new BsonSymbol(text());
            case JAVASCRIPT_WITH_SCOPE ->
                new BsonJavaScriptWithScope(text(), new BsonDocument(text(), new BsonString(text())));
            case INT32 -> new BsonInt32((int) number());
            case TIMESTAMP -> new BsonTimestamp(number());
            case INT64 -> new BsonInt64(number());
            case DECIMAL128 -> new BsonDecimal128(Decimal128.parse(number() + "E" + random.nextInt(-6000, 6000)));
            case MIN_KEY -> new BsonMinKey();
            case MAX_KEY -> new BsonMaxKey();
        };
    }

    private long number() {
        return random.nextLong() >> random.nextInt(64);
    }

    private byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    private String text() {
        return String.join(
                "",
                random.ints(random.nextInt(5), 0, PIECES.size())
                        .mapToObj(PIECES::get)
                        .toList());
    }
}
