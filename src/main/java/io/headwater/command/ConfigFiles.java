package io.headwater.command;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.headwater.model.SourceException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.common.config.ConfigTransformer;
import org.apache.kafka.common.config.provider.ConfigProvider;
import org.apache.kafka.common.config.provider.DirectoryConfigProvider;
import org.apache.kafka.common.config.provider.EnvVarConfigProvider;
import org.apache.kafka.common.config.provider.FileConfigProvider;
import org.apache.kafka.common.utils.Utils;

/** Reads the files that the command line names. */
public final class ConfigFiles {
    private ConfigFiles() {}

    /** A connector's settings, with the placeholders of Kafka's own config providers resolved. */
    public static Map<String, String> connector(Path file) throws IOException {
        Map<String, String> config = asWritten(file);
        Map<String, ConfigProvider> providers = Map.of(
                "env", new EnvVarConfigProvider(),
                "file", new FileConfigProvider(),
                "dir", new DirectoryConfigProvider(),
                "directory", new DirectoryConfigProvider());
        providers.values().forEach(provider -> provider.configure(Map.of()));
        return new HashMap<>(new ConfigTransformer(providers).transform(config).data());
    }

    /** A connector's settings, with their placeholders. */
    public static Map<String, String> asWritten(Path file) throws IOException {
        return isProperties(file) ? properties(file) : settings(json(file));
    }

    public static boolean isProperties(Path file) {
        return file.toString().toLowerCase(Locale.ROOT).endsWith(".properties");
    }

    /** Whether a connector.class means this connector. A worker also takes its simple name, with or without "Connector". */
    public static boolean meansClass(String connectorClass, String connector) {
        return connector.equals(connectorClass)
                || List.of(connectorClass, connectorClass + "Connector").contains(connector.replaceAll(".*\\.", ""));
    }

    public static boolean isUnresolved(String value) {
        return ConfigTransformer.DEFAULT_PATTERN.matcher(value).find();
    }

    /** Throws if one of the settings that a command needs still has a placeholder. */
    public static void requireResolved(Map<String, String> config, Predicate<String> needed) {
        config.forEach((name, value) -> {
            if (needed.test(name) && isUnresolved(value)) {
                throw SourceException.fatal(
                        name + " has a placeholder that cannot be resolved here. The command knows the providers"
                                + " env, file and dir: set the variable or the file, or use one of these in a copy of the config.");
            }
        });
    }

    public static Map<String, String> properties(Path file) throws IOException {
        return Utils.propsToStringMap(Utils.loadProps(file.toString()));
    }

    public static JsonNode json(Path file) throws IOException {
        try {
            return new ObjectMapper()
                    .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(Files.readAllBytes(file));
        } catch (JsonProcessingException e) {
            // Jackson's own message quotes the text, which may be a password.
            throw SourceException.fatal(
                    file + " is not JSON: see line " + e.getLocation().getLineNr() + ".");
        }
    }

    private static Map<String, String> settings(JsonNode json) {
        Map<String, String> config = new HashMap<>();
        if (json.path("name").isTextual()) {
            config.put("name", json.get("name").asText());
        }
        for (Map.Entry<String, JsonNode> setting : (json.has("config") ? json.get("config") : json).properties()) {
            if (setting.getValue().isContainerNode()) {
                throw SourceException.fatal(
                        setting.getKey() + " is a list or an object. A worker takes only text: write it as a string.");
            }
            if (!setting.getValue().isNull()) {
                config.put(setting.getKey(), setting.getValue().asText());
            }
        }
        return config;
    }
}
