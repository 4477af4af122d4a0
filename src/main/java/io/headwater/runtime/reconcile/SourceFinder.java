package io.headwater.runtime.reconcile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.headwater.model.Table;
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
record SourceFinder(String connector, String topicPrefix) {
    private static final JsonFactory JSON = new JsonFactory();
    private static final String JSON_FIELD = "\"source\":";

    record Source(Table table, boolean isOwn) {}

    @Nullable
    Source find(ConsumerRecord<byte[], byte[]> record) {
        List<String> names;
        try {
            names = inHeaders(record);
            names = names.isEmpty() ? inValue(record.value()) : names;
        } catch (IOException | IllegalArgumentException noSource) {
            return null;
        }
        return names.size() < 4
                ? null
                : new Source(
                        new Table(names.get(2), names.get(3)),
                        names.get(0).equals(connector) && names.get(1).equals(topicPrefix));
    }

    private static List<String> inHeaders(ConsumerRecord<byte[], byte[]> record) {
        return Stream.of("connector", "name", "db", "table")
                .map(field -> record.headers().lastHeader("headwater.source." + field))
                .filter(header -> header != null && header.value() != null)
                .map(header -> new String(header.value(), UTF_8))
                .toList();
    }

    private List<String> inValue(byte[] value) throws IOException {
        // One character for each byte, so that an index in the text is one in the value.
        String text = new String(value, ISO_8859_1);
        List<String> names = new ArrayList<>();
        int json = text.lastIndexOf(JSON_FIELD + "{\"connector\":");
        if (json >= 0 && value[0] == '{') {
            int start = json + JSON_FIELD.length();
            try (JsonParser parser = JSON.createParser(value, start, value.length - start)) {
                parser.nextToken();
                while (names.size() < 4 && parser.nextFieldName() != null) {
                    names.add(Objects.requireNonNullElse(parser.nextTextValue(), ""));
                }
            }
            return names;
        }
        // In Avro a short string follows one byte that holds twice its length.
        int avro = text.lastIndexOf((char) (2 * connector.length()) + connector);
        AvroStrings in = new AvroStrings(value, avro);
        while (avro >= 0 && names.size() < 4) {
            names.add(in.next());
        }
        return names;
    }
}
