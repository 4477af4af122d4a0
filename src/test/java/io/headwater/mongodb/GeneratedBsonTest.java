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
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.junit.jupiter.api.Test;

/** The hand-written BSON reader against the driver's, on generated documents of every type. */
class GeneratedBsonTest {
    private final Random random = new Random(14);
    private final RandomBson generated = new RandomBson(random);

    @Test
    void fieldsAndJsonAreWhatTheDriverReads() {
        for (int i = 0; i < 3000; i++) {
            BsonDocument document = generated.document(4);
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
                    Stream.generate(() -> BsonCases.of(generated.document(3)))
                            .limit(10)
                            .toList(),
                    Map.of(),
                    random);
        }
    }

    @Test
    void everyBoundIsReadBackFromItsOffset() {
        for (int i = 0; i < 3000; i++) {
            BsonSlice from =
                    BsonSlice.of(new BsonDocument("_id", generated.value(2))).require("_id");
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
            BsonSlice id = random.nextBoolean() ? slice(generated.value(3)) : slice(RawBson.random(random));
            Map<String, BsonSlice> shard = new TreeMap<>();
            for (String path : List.of("a", "place.zone").subList(0, random.nextInt(3))) {
                shard.put(path, random.nextBoolean() ? slice(generated.value(2)) : slice(RawBson.random(random)));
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
}
