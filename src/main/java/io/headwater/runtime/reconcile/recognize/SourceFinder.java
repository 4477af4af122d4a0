package io.headwater.runtime.reconcile.recognize;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.model.Table;
import io.headwater.model.value.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Finds a record's {@code source} without its schema. The block begins with four strings: the kind of connector, the
 * topic prefix, the database and the table. It follows the row, so the last such run in a value is the real one.
 *
 * @param connector the kind of connector, as in {@code mongodb}
 */
public record SourceFinder(String connector, String topicPrefix) {
    private static final String JSON_FIELD = "\"source\":";

    public record Source(Table table, boolean isOwn) {}

    @Nullable
    public Source find(ConsumerRecord<byte[], byte[]> record) {
        List<String> names;
        try {
            names = inHeaders(record);
            names = names.isEmpty() ? inValue(record.value()) : names;
        } catch (IOException noSource) {
            return null;
        }
        return names.size() < 4
                ? null
                : new Source(
                        new Table(names.get(2), names.get(3)),
                        names.get(0).equals(connector) && names.get(1).equals(topicPrefix));
    }

    private static List<String> inHeaders(ConsumerRecord<byte[], byte[]> record) throws IOException {
        List<String> texts = Stream.of("connector", "name", "db", "table")
                .map(field -> record.headers().lastHeader("headwater.source." + field))
                .filter(header -> header != null && header.value() != null)
                .map(header -> new String(header.value(), UTF_8))
                .toList();
        // A kind of connector has no quotes, unless JsonConverter is the header converter.
        if (texts.isEmpty() || !texts.get(0).contains("\"")) {
            return texts;
        }
        List<String> names = new ArrayList<>();
        for (String text : texts) {
            JsonNode json = Json.MAPPER.readTree(text);
            names.add((json.isObject() ? json.path("payload") : json).asText());
        }
        return names;
    }

    private List<String> inValue(byte[] value) throws IOException {
        // One character for each byte, so that an index in the text is one in the value.
        String text = new String(value, ISO_8859_1);
        List<String> names = new ArrayList<>();
        int json = text.lastIndexOf(JSON_FIELD + "{\"connector\":");
        if (json >= 0 && value[0] == '{') {
            int start = json + JSON_FIELD.length();
            try (JsonParser parser = Json.MAPPER.createParser(value, start, value.length - start)) {
                parser.nextToken();
                while (names.size() < 4 && parser.nextFieldName() != null) {
                    names.add(Objects.requireNonNullElse(parser.nextTextValue(), ""));
                }
            }
            return names;
        }
        // In Avro a short string follows one byte that holds twice its length.
        String start = (char) (2 * connector.length()) + connector;
        // A prefix, a database or a user can have the connector's name too, as "neo4j" often does.
        for (int at = text.lastIndexOf(start); at >= 0 && names.isEmpty(); at = text.lastIndexOf(start, at - 1)) {
            names = inAvro(new AvroStrings(value, at));
        }
        return names;
    }

    /** Empty unless the names are followed by what reads as {@code ts_ms}, {@code snapshot} and {@code tx_id}. */
    private static List<String> inAvro(AvroStrings in) {
        try {
            List<String> names = List.of(in.next(), in.next(), in.next(), in.next());
            in.skipLong();
            in.skipBoolean();
            var unused = in.nextOptional();
            return names.contains("") ? List.of() : names;
        } catch (IllegalArgumentException noSource) {
            return List.of();
        }
    }
}
