package io.headwater.runtime.reconcile.recognize;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.model.RowKey;
import io.headwater.model.Table;
import io.headwater.model.value.Json;
import io.headwater.record.key.JsonKey;
import io.headwater.record.key.PrimaryKey;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads a key that no row header describes. A plugin cannot load the worker's converters, but a key is only a Struct of
 * strings, which is plain to see in JSON and in Avro.
 *
 * @param tableFields how many of a key's first fields name its table
 * @param likelyFields the lists of fields that a table's keys may have, since Avro does not name them
 */
public record KeyDecoder(int tableFields, Function<Table, List<List<String>>> likelyFields) {

    /** A schema's id is in the headers, or follows a zero byte in four or eight bytes. */
    static final List<Integer> AVRO_PREFIXES = List.of(0, 5, 9);

    @Nullable
    public RowKey decode(Table table, byte @Nullable [] bytes) {
        if (bytes == null || bytes.length == 0) {
            return null;
        }
        if (bytes[0] == '{' && likelyFields.apply(table).contains(JsonKey.FIELDS)) {
            return new RowKey(table, JsonKey.FIELDS, List.of(new String(bytes, UTF_8)));
        }
        if (bytes[0] == '{') {
            return json(table, bytes);
        }
        for (List<String> fields : likelyFields.apply(table)) {
            for (int prefix : AVRO_PREFIXES) {
                List<@Nullable String> parts =
                        avro(bytes, prefix, tableFields + fields.size(), fields.equals(PrimaryKey.FIELDS));
                if (parts != null) {
                    return new RowKey(table, fields, parts.subList(tableFields, parts.size()));
                }
            }
        }
        return null;
    }

    /** A key out of JsonConverter's wrapper, or a missing node if it is not JSON. */
    static JsonNode payload(byte[] bytes) {
        try {
            JsonNode key = Json.MAPPER.readTree(bytes);
            return key.path("schema").isObject() ? key.path("payload") : key;
        } catch (IOException notJson) {
            return Json.MAPPER.missingNode();
        }
    }

    private @Nullable RowKey json(Table table, byte[] bytes) {
        JsonNode payload = payload(bytes);
        if (payload.size() <= tableFields
                || !payload.valueStream().allMatch(part -> part.isTextual() || part.isNull())) {
            return null;
        }
        RowKey row = new RowKey(table, new ArrayList<>(), new ArrayList<>());
        payload.propertyStream().skip(tableFields).forEach(field -> {
            row.fields().add(field.getKey());
            row.parts().add(field.getValue().textValue());
        });
        return row;
    }

    /** Null unless the bytes after the prefix are exactly so many strings. */
    static @Nullable List<@Nullable String> avro(byte[] bytes, int prefix, int fields, boolean required) {
        if (prefix > 0 && (bytes.length == 0 || bytes[0] != 0)) {
            return null;
        }
        AvroStrings in = new AvroStrings(bytes, prefix);
        List<@Nullable String> parts = new ArrayList<>();
        try {
            while (parts.size() < fields) {
                parts.add(required ? in.next() : in.nextOptional());
            }
        } catch (IllegalArgumentException notAvro) {
            return null;
        }
        return in.isAtEnd() ? parts : null;
    }
}
