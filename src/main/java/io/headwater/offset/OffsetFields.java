package io.headwater.offset;

import com.fasterxml.jackson.core.type.TypeReference;
import io.headwater.model.value.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** Reads the fields of a stored offset. Throws {@link IllegalArgumentException}, with the cause, for a damaged one. */
record OffsetFields(Map<String, ?> fields) {

    /** For a list that grows with the database: as deflated JSON, it takes a few bytes a table. */
    static String pack(List<?> list) {
        return Base64.getEncoder().encodeToString(Json.deflated(list));
    }

    <T> List<T> unpack(String name, TypeReference<List<T>> type) {
        String packed = text(name);
        if (packed == null) {
            return List.of();
        }
        try (InputStream in = new InflaterInputStream(
                new ByteArrayInputStream(Base64.getDecoder().decode(packed)))) {
            return Json.MAPPER.readValue(in, type);
        } catch (IOException | IllegalArgumentException e) {
            throw damaged(name, e);
        }
    }

    <T> T json(String name, String absent, TypeReference<T> type) {
        try {
            return Optional.ofNullable(Json.MAPPER.readValue(Objects.requireNonNullElse(text(name), absent), type))
                    .orElseThrow(() -> new IOException("null"));
        } catch (IOException e) {
            throw damaged(name, e);
        }
    }

    @Nullable
    String text(String name) {
        Object value = fields.get(name);
        if (value == null || value instanceof String) {
            return (String) value;
        }
        throw new IllegalArgumentException("its \"" + name + "\" must be text");
    }

    long number(String name, long absent) {
        Object value = fields.get(name);
        if (value == null) {
            return absent;
        }
        if (value instanceof Number number) {
            return number.longValue();
        }
        throw new IllegalArgumentException("its \"" + name + "\" must be a number");
    }

    private static IllegalArgumentException damaged(String name, Exception cause) {
        return new IllegalArgumentException("its \"" + name + "\" is damaged", cause);
    }
}
