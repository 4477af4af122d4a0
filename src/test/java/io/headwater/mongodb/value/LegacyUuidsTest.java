package io.headwater.mongodb.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.UUID;
import org.bson.BsonArray;
import org.bson.BsonBinary;
import org.bson.BsonDocument;
import org.bson.UuidRepresentation;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LegacyUuidsTest {
    private static final UUID ID = UUID.fromString("00112233-4455-6677-8899-aabbccddeeff");

    @ParameterizedTest
    @CsvSource({"JAVA, JAVA_LEGACY", "CSHARP, C_SHARP_LEGACY", "PYTHON, PYTHON_LEGACY"})
    void whatADriverWroteBecomesTheStandardUuidAndAllElseStays(LegacyUuids uuids, UuidRepresentation driver) {
        BsonDocument stored = around(new BsonBinary(ID, driver));
        BsonSlice slice = BsonSlice.of(new BsonDocument("event", stored)).require("event");

        assertThat(uuids.convert(slice).decode()).isEqualTo(around(new BsonBinary(ID)));
        assertThat(slice.decode()).isEqualTo(stored);
        assertThat(LegacyUuids.BYTES.convert(slice)).isSameAs(slice);
    }

    private static BsonDocument around(BsonBinary uuid) {
        return new BsonDocument("_id", uuid)
                .append("standard", new BsonBinary(ID))
                .append("short", new BsonBinary((byte) 3, new byte[] {1, 2, 3}))
                .append("list", new BsonArray(List.of(new BsonDocument("ref", uuid), uuid)));
    }
}
