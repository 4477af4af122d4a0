package io.headwater.mongodb.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.model.value.FieldNameCache;
import io.headwater.model.value.JsonText;
import java.time.Instant;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.LongStream;
import org.bson.BsonDateTime;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;

/** What is done by hand for speed gives what the plain way would. */
class ShortcutsTest {
    private final Random random = new Random(8);

    @Test
    void namesThatDifferInOneByteOrInLengthAreNeverTakenForEachOther() {
        for (int round = 0; round < 200_000; round++) {
            byte[] bytes = new byte[1 + random.nextInt(48)];
            // A collection's name comes from a string, which may hold zeros.
            Arrays.fill(bytes, (byte) (random.nextBoolean() ? 'a' : 0));
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(256);
            int at = random.nextInt(bytes.length);
            int length = random.nextInt(bytes.length - at + 1);

            assertThat(FieldNameCache.of(bytes, at, length)).isEqualTo(new String(bytes, at, length, UTF_8));
        }
    }

    @Test
    void datesAreSpeltAsInstantsAre() {
        random.longs(2000, 0, 253_402_300_800_000L)
                .flatMap(millis -> LongStream.of(
                        millis, millis - millis % 1000, millis - millis % 60_000, millis - millis % 60_000 + 10))
                .forEach(millis -> assertThat(JsonText.of(BsonSlice.of(new BsonDocument("d", new BsonDateTime(millis)))
                                .require("d")))
                        .isEqualTo("{\"$date\":\"" + Instant.ofEpochMilli(millis) + "\"}"));
    }
}
