package io.headwater.audit;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The {@code op=t} records, each of which ends the earlier records of its table. */
final class Truncations {
    private final Map<List<String>, ConsumerRecord<?, ?>> latest = new HashMap<>();

    void add(ConsumerRecord<?, ?> record, JsonNode value) {
        latest.merge(tableOf(value), record, (known, next) -> isAfter(next, known) ? next : known);
    }

    boolean isEmpty() {
        return latest.isEmpty();
    }

    boolean end(ConsumerRecord<?, ?> record, JsonNode value) {
        ConsumerRecord<?, ?> truncation = latest.get(tableOf(value));
        return truncation != null && isAfter(truncation, record);
    }

    private static List<String> tableOf(JsonNode value) {
        return List.of(
                value.at("/source/db").asText(), value.at("/source/table").asText());
    }

    private static boolean isAfter(ConsumerRecord<?, ?> one, ConsumerRecord<?, ?> other) {
        return one.partition() == other.partition()
                ? one.offset() > other.offset()
                : one.timestamp() > other.timestamp();
    }
}
