package io.headwater.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A record as a consumer sees it, with its bytes as text. A tombstone's value is null. */
public record Message(
        String topic,
        int partition,
        long offset,
        long timestamp,
        String key,
        String value,
        Map<String, String> headers) {
    static Message of(ConsumerRecord<byte[], byte[]> record) {
        Map<String, String> headers = new LinkedHashMap<>();
        record.headers().forEach(header -> headers.put(header.key(), text(header.value())));
        return new Message(
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp(),
                text(record.key()),
                text(record.value()),
                headers);
    }

    public boolean isTombstone() {
        return value == null;
    }

    /** The key, out of JsonConverter's wrapper if it has one. */
    public JsonNode keyJson() {
        return payload(key);
    }

    /** The value, out of JsonConverter's wrapper if it has one; a missing node for a tombstone. */
    public JsonNode json() {
        return payload(value);
    }

    /** The schema that JsonConverter embeds under {@code schemas.enable=true}. */
    public JsonNode schema() {
        return Json.parse(value).path("schema");
    }

    /** {@code r}, {@code c}, {@code u} or {@code d}; empty for a tombstone. */
    public String op() {
        return json().path("op").asText();
    }

    public JsonNode before() {
        return json().path("before");
    }

    public JsonNode after() {
        return json().path("after");
    }

    private static JsonNode payload(String text) {
        if (text == null) {
            return MissingNode.getInstance();
        }
        JsonNode json = Json.parse(text);
        return json.size() == 2 && json.has("schema") && json.has("payload") ? json.get("payload") : json;
    }

    private static String text(byte[] bytes) {
        return bytes == null ? null : new String(bytes, UTF_8);
    }
}
