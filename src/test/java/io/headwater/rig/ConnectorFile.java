package io.headwater.rig;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** A connector as a JSON file holds it: the body of a POST, or the settings alone. */
public record ConnectorFile(String name, Map<String, String> config) {
    public static ConnectorFile read(Path file) {
        JsonNode json;
        try {
            json = Json.MAPPER.readTree(file.toFile());
        } catch (JsonProcessingException e) {
            // Jackson's own message quotes the text, which may be a password.
            throw new IllegalArgumentException("%s is not JSON: see line %d, column %d."
                    .formatted(
                            file, e.getLocation().getLineNr(), e.getLocation().getColumnNr()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Map<String, String> config = new LinkedHashMap<>();
        (json.has("config") ? json.get("config") : json).forEachEntry((key, value) -> {
            if (value.isContainerNode()) {
                throw new IllegalArgumentException(
                        "In " + file + ", " + key + " must be text; write a list as \"a,b\".");
            }
            config.put(key, value.textValue() != null || value.isNull() ? value.textValue() : value.asText());
        });
        if (!config.containsKey("connector.class")) {
            throw new IllegalArgumentException(file + " has no connector.class. config/mongodb.json is an example.");
        }
        return new ConnectorFile(json.path("name").asText("headwater"), config);
    }

    public ConnectorFile with(Map<String, String> settings) {
        Map<String, String> changed = new LinkedHashMap<>(config);
        changed.putAll(settings);
        return new ConnectorFile(name, changed);
    }

    /** With this broker in place of the file's cluster, and the topics' replication cut down to what it can give. */
    public ConnectorFile on(Broker broker) {
        Map<String, String> changed = new LinkedHashMap<>(config);
        changed.keySet().removeIf(key -> key.startsWith("kafka."));
        changed.put("kafka.bootstrap.servers", broker.bootstrapServers());
        changed.replaceAll(
                (key, value) -> key.matches("topic\\.creation\\..*\\.(replication\\.factor|min\\.insync\\.replicas)")
                                && !"-1".equals(value)
                        ? "1"
                        : value);
        return new ConnectorFile(name, changed);
    }
}
