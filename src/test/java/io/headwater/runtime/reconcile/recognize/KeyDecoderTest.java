package io.headwater.runtime.reconcile.recognize;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.model.RowKey;
import io.headwater.model.Table;
import io.headwater.record.key.JsonKey;
import io.headwater.record.key.PrimaryKey;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Keys of another {@code key.format}, where they were too long for the row header. */
class KeyDecoderTest {
    private static final Table TABLE = new Table("shop", "orders");

    @Test
    void aPrimaryKeyInAvroHasNoUnions() {
        byte[] key = {0, 0, 0, 0, 7, 2, '5', 4, 'e', 'u'};

        assertThat(decode(PrimaryKey.FIELDS, key)).isEqualTo(new RowKey(TABLE, PrimaryKey.FIELDS, List.of("5", "eu")));
    }

    @Test
    void aJsonKeyStaysText() {
        String key = "{\"_id\":\"long\"}";

        assertThat(decode(JsonKey.FIELDS, key.getBytes(UTF_8)))
                .isEqualTo(new RowKey(TABLE, JsonKey.FIELDS, List.of(key)));
    }

    private static RowKey decode(List<String> fields, byte[] key) {
        return new KeyDecoder(0, table -> List.of(fields, List.of("id", "id_type", "shard_key"))).decode(TABLE, key);
    }
}
