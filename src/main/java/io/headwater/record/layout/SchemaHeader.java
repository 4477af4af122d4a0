package io.headwater.record.layout;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import io.headwater.model.value.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.InflaterInputStream;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * The header by which a status record carries a topic's schema, or says that the worker has stored it. Like a {@link
 * RowHeader}, it can be found inside whatever a header converter wraps it in:
 *
 * <pre>hws1/writer/sequence/topic/first or next/schema</pre>
 *
 * @param writer a hash of the connector's name
 * @param sequence orders a topic's headers, which may lie on several partitions
 * @param first whether the offsets held no schema of the topic yet
 * @param packed the schema's offset as deflated JSON in base64, or empty once the worker has stored it
 */
public record SchemaHeader(int writer, long sequence, String topic, boolean first, String packed) {
    public static final String NAME = "headwater.schema";

    private static final Pattern TEXT =
            Pattern.compile("hws1/(\\p{XDigit}{1,8})/(\\d{1,18})/([\\w.-]+)/(first|next)/([\\w-]*)");
    private static final int MAX_SCHEMA_BYTES = 4 << 20;

    public static String pack(Map<String, ?> schema) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(Json.deflated(schema));
    }

    /** Null if a record has no such header. */
    public static @Nullable SchemaHeader among(Headers headers) {
        Matcher parts = TEXT.matcher(RowHeader.textAmong(headers, NAME));
        return parts.find()
                ? new SchemaHeader(
                        HexFormat.fromHexDigits(parts.group(1)),
                        Long.parseLong(parts.group(2)),
                        parts.group(3),
                        parts.group(4).equals("first"),
                        parts.group(5))
                : null;
    }

    public String text() {
        return String.join(
                "/",
                "hws1",
                Integer.toHexString(writer),
                Long.toString(sequence),
                topic,
                first ? "first" : "next",
                packed);
    }

    /** Throws {@link IllegalArgumentException} if it is damaged. */
    public Map<String, Object> schema() {
        try (InputStream in = new InflaterInputStream(
                new ByteArrayInputStream(Base64.getUrlDecoder().decode(packed)))) {
            return Json.MAPPER
                    .readerFor(new TypeReference<Map<String, Object>>() {})
                    .with(DeserializationFeature.USE_LONG_FOR_INTS)
                    .readValue(in.readNBytes(MAX_SCHEMA_BYTES));
        } catch (IOException e) {
            throw new IllegalArgumentException("it is no deflated JSON", e);
        }
    }
}
