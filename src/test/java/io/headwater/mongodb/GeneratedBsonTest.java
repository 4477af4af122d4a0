package io.headwater.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.headwater.model.Identity;
import io.headwater.model.value.JsonText;
import io.headwater.mongodb.snapshot.IdRange;
import io.headwater.mongodb.value.BsonFields;
import io.headwater.mongodb.value.BsonKeyText;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DocumentKey;
import io.headwater.record.Lossless;
import io.headwater.record.Recovery;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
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
import org.junit.jupiter.api.Test;

/** The hand-written BSON reader against the driver's, on generated documents of every type. */
class GeneratedBsonTest {
    private static final List<String> PIECES =
            List.of("a", "b", "long_name_", "1", ".", " ", "\"", "\\", "\n", "\u007f", "é", "水", "\ufffd", "😀", "📩");

    private static final List<BsonType> TYPES = List.of(BsonType.values());

    private final Random random = new Random(14);

    @Test
    void fieldsAndJsonAreWhatTheDriverReads() {
        for (int i = 0; i < 3000; i++) {
            BsonDocument document = document(4);
            BsonSlice slice = BsonSlice.of(document);
            BsonDocument read = new BsonDocument();
            for (BsonFields field = slice.fields(); field.next(); ) {
                read.put(field.name(), field.value().decode());
            }
            assertThat(List.copyOf(read.entrySet())).isEqualTo(List.copyOf(document.entrySet()));
            assertThat(Recovery.parse(JsonText.of(slice))).isEqualTo(BsonCases.json(document));
        }
    }

    @Test
    void typedRecordsGiveBackWhatTheDriverReads() {
        Lossless lossless =
                new Lossless(new MongoType(), Map.of("mongodb.uri", "mongodb://localhost"), BsonCases.RECOVERY);
        for (int i = 0; i < 20; i++) {
            lossless.check(
                    Stream.generate(() -> BsonCases.of(document(3))).limit(10).toList(), Map.of(), random);
        }
    }

    @Test
    void everyBoundIsReadBackFromItsOffset() {
        for (int i = 0; i < 3000; i++) {
            BsonSlice from = BsonSlice.of(new BsonDocument("_id", value(2))).require("_id");
            BsonSlice to = slice(RawBson.random(random));
            IdRange read = IdRange.parse(new IdRange(from, to, List.of()).text());
            assertThat(read.from().hasSameBytes(from) && read.to().hasSameBytes(to))
                    .as(read.text())
                    .isTrue();
        }
    }

    @Test
    void everyKeyIsReadBackFromItsIdentity() {
        for (int i = 0; i < 5000; i++) {
            BsonSlice id = random.nextBoolean() ? slice(value(3)) : slice(RawBson.random(random));
            Map<String, BsonSlice> shard = new TreeMap<>();
            for (String path : List.of("a", "place.zone").subList(0, random.nextInt(3))) {
                shard.put(path, random.nextBoolean() ? slice(value(2)) : slice(RawBson.random(random)));
            }
            Identity identity = new DocumentKey(id, shard).identity();

            assertThat(DocumentKey.ofIdentity(identity).identity()).isEqualTo(identity);
        }
    }

    @Test
    void anIdOfTheNarrowestTypeIsReadBackByteForByte() {
        List<RawBson> ids = new ArrayList<>(List.of(
                RawBson.binary(2, "ab"),
                RawBson.binary(2, "\2\0\0\0ab"),
                RawBson.document("a", RawBson.regex("x", "mi"), "a", RawBson.pointer("p")),
                RawBson.code("f", RawBson.document("$oid", RawBson.string("0".repeat(24))))));
        RawBson.ODD_TEXTS.forEach(text -> ids.add(RawBson.string(text)));
        """
        7 | -9223372036854775808 | 9223372036854775807 | 0.1 | 4.9E-324 | 1E300 | {$numberDouble: '-Infinity'} | '' | null
        {$numberDecimal: '0.1'} | {$numberDecimal: '1E+6000'} | {$oid: '507f1f77bcf86cd799439011'} | {$minKey: 1} | true
        {$date: {$numberLong: '-9223372036854775808'}} | {at: {$date: 0}, far: {$date: {$numberLong: '-1'}}}
        {$uuid: '00112233-4455-6677-8899-aabbccddeeff'} | {$timestamp: {t: 4294967295, i: 4294967295}}
        {$ref: 'users', $id: 1} | {list: [1, 'a', {}]}
        """.lines()
                .flatMap(line -> Stream.of(line.split(" \\| ")))
                .map(RawBson::of)
                .forEach(ids::add);
        for (RawBson id : ids) {
            Identity identity = new DocumentKey(slice(id), Map.of()).identity();

            assertThat(DocumentKey.ofIdentity(identity).id().hasSameBytes(slice(id)))
                    .as("%s", identity)
                    .isTrue();
        }
    }

    @Test
    void textThatIsNoIdentityIsRefused() {
        for (Identity other : List.of(
                Identity.of("1"),
                Identity.of(null, null, null),
                Identity.of("1.0", "number", null),
                Identity.of("1E999999999", "number", null),
                Identity.of("xyz", "objectid", null),
                Identity.of("{\"a\":", "json", null),
                Identity.of("{\"$oid\":7}", "json", null),
                Identity.of("1", "number", "7"))) {
            assertThatIllegalArgumentException().isThrownBy(() -> DocumentKey.ofIdentity(other));
        }
    }

    @Test
    void rangesThatAReleaseStoredKeepTheirText() {
        String stored = "{\"from\": {\"$numberInt\": \"7\"}, \"to\": \"caf\u00e9\", \"sent\": [\"\"]}";
        assertThat(IdRange.parse(stored).text()).isEqualTo(stored);
    }

    @Test
    void textsOfDifferentBytesGetDifferentKeysThatAreValidUnicode() {
        Map<BsonKeyText, String> seen = new HashMap<>();
        int[] alphabet = {'a', '"', '\\', 0, 0x80, 0xA9, 0xBD, 0xBF, 0xC3, 0xE9, 0xED, 0xEF, 0xF0, 0x9F, 0xB3};
        for (int i = 0; i < 50_000; i++) {
            StringBuilder bytes = new StringBuilder();
            random.ints(random.nextInt(6), 0, alphabet.length).forEach(at -> bytes.append((char) alphabet[at]));
            RawBson id = RawBson.string(bytes.toString());
            BsonKeyText key = BsonKeyText.of(slice(id));
            String hex = HexFormat.of().formatHex(id.bytes());
            assertThat(seen.computeIfAbsent(key, absent -> hex)).isEqualTo(hex);
            assertThat(key.text()
                            .codePoints()
                            .filter(c -> Character.getType(c) == Character.SURROGATE)
                            .count())
                    .isZero();
        }
    }

    @Test
    void namesAndValuesThatAreNotUtf8AreShownAsTheDriverShowsThem() {
        List<RawBson> documents = new ArrayList<>();
        RawBson.ODD_TEXTS.forEach(text -> documents.add(RawBson.document(
                text, RawBson.string(text), "s", RawBson.symbol(text), "r", RawBson.regex(text, "mi"))));
        for (RawBson document : documents) {
            assertThat(Recovery.parse(JsonText.of(BsonSlice.of(document.asDocument()))))
                    .isEqualTo(BsonCases.json(document.asDocument()));
        }
    }

    private static BsonSlice slice(BsonValue value) {
        return BsonSlice.of(new BsonDocument("_id", value)).require("_id");
    }

    private static BsonSlice slice(RawBson value) {
        return BsonSlice.of(RawBson.document("_id", value).asDocument()).require("_id");
    }

    private BsonDocument document(int depth) {
        BsonDocument document = new BsonDocument();
        for (int fields = random.nextInt(6); fields > 0; fields--) {
            document.put(text(), value(depth - 1));
        }
        return document;
    }

    private BsonValue value(int depth) {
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
