package io.headwater.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DriverJson;
import io.headwater.mongodb.value.JsonStyle;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.json.JsonMode;
import org.bson.json.JsonWriterSettings;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The hand-written JSON of other connectors' layouts against the driver's. */
class DriverJsonTest {
    @ParameterizedTest
    @EnumSource
    void textIsTheDrivers(JsonStyle style) {
        RandomBson generated = new RandomBson(new Random(19));
        List<BsonDocument> documents = new ArrayList<>(
                Stream.generate(() -> generated.document(4)).limit(2000).toList());
        StringBuilder everyCharacter = new StringBuilder("😀");
        IntStream.range(0, 1 << 16)
                .filter(c -> !Character.isSurrogate((char) c))
                .forEach(everyCharacter::appendCodePoint);
        documents.add(new BsonDocument("text", new BsonString(everyCharacter.toString())));
        documents.add(BsonDocument.parse("""
                {n: [NaN, Infinity, -Infinity, -0.0, 0.0, 0.05, 1.1, 9999999.99, 1e7], empty: [[], {}], dates: [{$date: 0},
                 {$date: 100}, {$date: 120}, {$date: 10000}, {$date: -100}, {$date: -60000}, {$date: 253402300799999},
                 {$date: 253402300800000}]}"""));
        for (boolean spaced : List.of(true, false)) {
            DriverJson json = new DriverJson(style, spaced);
            JsonWriterSettings settings = driver(style)
                    .indent(!spaced)
                    .indentCharacters("")
                    .newLineCharacters("")
                    .build();
            for (BsonDocument document : documents) {
                // This driver signs an exponent, and those of the other connectors don't.
                assertThat(json.write(BsonSlice.of(document)).replace("E+", "E"))
                        .isEqualTo(document.toJson(settings).replace("E+", "E"));
                assertThat(json.writeKey(BsonSlice.of(document))).isEqualTo(json.write(BsonSlice.of(document)));
            }
        }
    }

    @SuppressWarnings("deprecation")
    private static JsonWriterSettings.Builder driver(JsonStyle style) {
        JsonWriterSettings.Builder settings = JsonWriterSettings.builder();
        return switch (style) {
            case STRICT -> settings.outputMode(JsonMode.STRICT);
            case EXTENDED -> settings.outputMode(JsonMode.EXTENDED);
            case RELAXED -> settings;
            case SIMPLIFIED ->
                settings.binaryConverter((data, out) ->
                                out.writeString(Base64.getEncoder().encodeToString(data.getData())))
                        .dateTimeConverter((millis, out) -> out.writeString(DateTimeFormatter.ISO_DATE_TIME.format(
                                Instant.ofEpochMilli(millis).atZone(ZoneOffset.UTC))))
                        .decimal128Converter((decimal, out) -> out.writeString(decimal.toString()))
                        .objectIdConverter((id, out) -> out.writeString(id.toHexString()))
                        .symbolConverter((symbol, out) -> out.writeString(symbol));
        };
    }
}
