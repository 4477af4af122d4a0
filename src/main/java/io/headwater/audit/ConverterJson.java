package io.headwater.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import io.headwater.config.HeadwaterConfig;
import io.headwater.model.SourceException;
import io.headwater.record.config.RecordConfig;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.storage.Converter;
import org.jspecify.annotations.Nullable;

/** Brings a key or a value to the same JSON, whether it comes from the engine or out of a topic. */
final class ConverterJson {
    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private final String setting;
    private final JsonConverter json = new JsonConverter();
    private final boolean text;
    /** Null where the topic holds JSON. It is only ever asked to read, so it registers no schema. */
    private final @Nullable Converter reader;

    /** @param setting {@code key.converter} or {@code value.converter} */
    ConverterJson(HeadwaterConfig settings, String setting) {
        this.setting = setting;
        boolean isKey = setting.startsWith("key");
        String name = settings.originalsStrings().getOrDefault(setting, "").strip();
        Map<String, Object> options = new HashMap<>(settings.originalsWithPrefix(setting + "."));
        text = name.matches("(.*\\.)?String(Converter)?");
        if (text && !isKey && new RecordConfig(settings).peerLayout() == null) {
            throw SourceException.fatal(
                    "StringConverter writes values that cannot be read back. Only JSON, or a converter with schemas, can be compared.");
        }
        reader = text || name.matches("|(org\\.apache\\.kafka\\..*\\.)?(Json|ByteArray)(Converter)?")
                ? null
                : load(name);
        if (reader != null) {
            reader.configure(options, isKey);
        }
        options.put("schemas.enable", "false");
        json.configure(options, isKey);
    }

    JsonNode ofEngine(String topic, @Nullable Schema schema, @Nullable Object value) {
        if (text) {
            return TextNode.valueOf(String.valueOf(value));
        }
        return requireNonNull(
                parse(value instanceof byte[] bytes ? bytes : json.fromConnectData(topic, schema, value)));
    }

    /** Null if the bytes are not JSON. A converter gets the headers too, where some keep the id of the schema. */
    @Nullable
    JsonNode ofTopic(String topic, Headers headers, byte[] bytes) {
        if (text) {
            return TextNode.valueOf(new String(bytes, UTF_8));
        }
        if (reader != null) {
            SchemaAndValue data = reader.toConnectData(topic, headers, bytes);
            return ofEngine(topic, data.schema(), data.value());
        }
        // The worker's converter cannot be seen from here, so neither can whether it embeds schemas.
        JsonNode node = parse(bytes);
        return node != null && node.size() == 2 && node.has("schema") && node.has("payload")
                ? node.get("payload")
                : node;
    }

    String setting() {
        return setting;
    }

    static @Nullable JsonNode parse(byte[] bytes) {
        try {
            return JSON.readTree(bytes);
        } catch (IOException notJson) {
            return null;
        }
    }

    private Converter load(String name) {
        try {
            return Class.forName(name)
                    .asSubclass(Converter.class)
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException | ClassCastException e) {
            throw SourceException.fatal("The " + setting + " " + name
                    + " cannot be loaded. Give its full class name, and put its jars on CLASSPATH.");
        }
    }
}
