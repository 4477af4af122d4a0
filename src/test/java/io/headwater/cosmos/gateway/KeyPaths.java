package io.headwater.cosmos.gateway;

import com.azure.cosmos.implementation.routing.PartitionKeyInternal;
import com.azure.cosmos.implementation.routing.PartitionKeyInternalHelper;
import com.azure.cosmos.models.PartitionKeyDefinition;
import com.azure.cosmos.models.PartitionKeyDefinitionVersion;
import com.azure.cosmos.models.PartitionKind;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** A container's partition key. Its values are a JSON array, as on the wire, with {@code {}} for a missing one. */
record KeyPaths(List<String> paths, int hashVersion) {
    /** The effective partition key, as the SDK computes it from a request's header and the container's definition. */
    String hash(JsonNode values) {
        PartitionKeyDefinition definition = new PartitionKeyDefinition()
                .setPaths(paths)
                .setKind(paths.size() > 1 ? PartitionKind.MULTI_HASH : PartitionKind.HASH)
                .setVersion(hashVersion == 1 ? PartitionKeyDefinitionVersion.V1 : PartitionKeyDefinitionVersion.V2);
        return PartitionKeyInternalHelper.getEffectivePartitionKeyString(
                PartitionKeyInternal.fromJsonString(values.toString()), definition);
    }

    ArrayNode valuesOf(JsonNode item) {
        ArrayNode values = Json.MAPPER.createArrayNode();
        for (String path : paths) {
            JsonNode value = item.at(path);
            values.add(value.isValueNode() ? value : Json.object());
        }
        return values;
    }

    /** The same text for the same key: numbers are doubles to the service, so 1 is 1.0. */
    static String canonical(JsonNode values) {
        StringBuilder text = new StringBuilder();
        values.forEach(value -> text.append(value.isNumber() ? String.valueOf(value.doubleValue()) : value.toString())
                .append(','));
        return text.toString();
    }

    /** The least item that has this identity. */
    ObjectNode item(JsonNode values, String id) {
        ObjectNode item = Json.object().put("id", id);
        for (int i = 0; i < paths.size(); i++) {
            String path = paths.get(i);
            if (values.path(i).isValueNode()) {
                item.withObject(path.substring(0, path.lastIndexOf('/'))).set(leaf(path), values.get(i));
            }
        }
        return item;
    }

    /** As a delete names the key: property name to value. The service's spelling of nested keys is not documented. */
    ObjectNode named(JsonNode values) {
        ObjectNode named = Json.object();
        for (int i = 0; i < paths.size(); i++) {
            named.set(leaf(paths.get(i)), values.get(i));
        }
        return named;
    }

    ObjectNode describe() {
        ObjectNode definition = Json.object()
                .put("kind", paths.size() > 1 ? "MultiHash" : "Hash")
                .put("version", hashVersion);
        paths.forEach(definition.putArray("paths")::add);
        return definition;
    }

    private static String leaf(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }
}
