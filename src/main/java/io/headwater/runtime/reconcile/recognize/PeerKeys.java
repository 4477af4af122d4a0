package io.headwater.runtime.reconcile.recognize;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.model.RowKey;
import io.headwater.model.Table;
import io.headwater.spi.optional.PeerRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Reads the keys of another connector's layout, which are one text or a Struct of one text.
 *
 * @param rows null where a key cannot be read back
 * @param tablesByTopic the topics that are one table's alone. Only there is a record with no header surely its row
 * @param tombstones whether the layout ends a deleted row with one
 */
public record PeerKeys(@Nullable PeerRows rows, Map<String, Table> tablesByTopic, boolean tombstones) {
    @Nullable
    public RowKey of(Table table, ConsumerRecord<byte[], byte[]> record) {
        String spelling =
                rows == null || record.key() == null ? null : rows.keySpelling(texts(record.key()), record.value());
        return spelling == null ? null : RowKey.spelt(table, spelling);
    }

    private static List<String> texts(byte[] key) {
        List<String> texts = new ArrayList<>(List.of(new String(key, UTF_8)));
        JsonNode json = KeyDecoder.payload(key);
        JsonNode text = json.size() == 1 ? json.iterator().next() : json;
        if (text.isTextual()) {
            texts.add(text.textValue());
        }
        for (int prefix : KeyDecoder.AVRO_PREFIXES) {
            List<@Nullable String> avro = KeyDecoder.avro(key, prefix, 1, true);
            if (avro != null) {
                texts.add(requireNonNull(avro.get(0)));
            }
        }
        return texts;
    }
}
