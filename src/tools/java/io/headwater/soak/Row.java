package io.headwater.soak;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.rig.Json;
import java.util.Map;

/** A row, in a database or in a topic. Its text is empty where a field rule hides it. */
record Row(String name, long version, String text) {
    static Row of(String name, long version) {
        return new Row(name, version, name + " at " + version);
    }

    static Row of(JsonNode row) {
        return new Row(
                row.path("name").asText(),
                row.path("version").asLong(),
                row.path("text").asText(""));
    }

    static Row of(Map<String, Object> fields) {
        return of(Json.MAPPER.<JsonNode>valueToTree(fields));
    }

    Map<String, Object> fields() {
        return Map.of("name", name, "version", version, "text", text);
    }

    Row withoutText() {
        return new Row(name, version, "");
    }
}
