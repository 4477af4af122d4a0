package io.headwater.cosmos.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.headwater.model.SourceException;
import io.headwater.model.value.ExactText;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A container's partition key.
 *
 * @param paths the property names that lead to each level's value; several for a hierarchical key
 */
public record PartitionKey(List<List<String>> paths) {
    private static final Pattern STEP = Pattern.compile("/(?:\"(.*?)\"(?=/|$)|'(.*?)'(?=/|$)|([^/]+))");

    /** From the container's definition, such as {@code /address/city} or {@code /"a/b"}. */
    public static PartitionKey of(List<String> definition) {
        return new PartitionKey(definition.stream()
                .map(path -> STEP.matcher(path)
                        .results()
                        .map(step -> step.group(1) != null
                                ? step.group(1)
                                : step.group(2) != null
                                        ? step.group(2)
                                        : step.group(3).strip())
                        .toList())
                .toList());
    }

    /**
     * An item's partition key, as text that is equal exactly when Cosmos DB takes the keys for equal. One string is
     * itself. Any other key is a JSON array as on the wire, with {@code {}} for a missing value, and so is a string
     * that begins as an array does or is not valid Unicode.
     */
    public String text(JsonNode item) {
        if (paths.size() == 1) {
            String only = at(item, paths.get(0)).textValue();
            if (only != null && !only.startsWith("[") && ExactText.isValid(only)) {
                return only;
            }
        }
        StringJoiner array = new StringJoiner(",", "[", "]");
        for (List<String> path : paths) {
            JsonNode value = at(item, path);
            array.add(value.isNumber() ? number(value.doubleValue()) : value.isValueNode() ? value.toString() : "{}");
        }
        return ExactText.escaped(array.toString());
    }

    /** The part of an item that identifies it. */
    public ObjectNode identityFields(JsonNode item) {
        return fields(item.path("id"), path -> at(item, path));
    }

    /** The same, from an identity. One with another number of levels is of an earlier container, and gives the id alone. */
    public ObjectNode identityFields(ItemIdentity identity) {
        List<JsonNode> levels = identity.partitionKey();
        return fields(
                TextNode.valueOf(identity.id()),
                path -> levels.size() == paths.size() && !path.get(0).equals("id")
                        ? levels.get(paths.indexOf(path))
                        : JsonNodeFactory.instance.missingNode());
    }

    /**
     * The identifying fields from a delete's metadata, which gives the key as property name to value. How it names a
     * nested property is not documented, so each likely spelling is accepted, and any other stops the task before a
     * wrong key is sent.
     */
    public ObjectNode identityFieldsOfDelete(JsonNode metadata) {
        JsonNode named = metadata.path("partitionKey");
        Function<List<String>, JsonNode> valueOf = path -> Stream.of(
                        at(named, path),
                        named.path(String.join("/", path)),
                        named.path("/" + String.join("/", path)),
                        named.path(String.join(".", path)),
                        named.path(hasOwnLastName(path) ? last(path) : ""))
                .filter(JsonNode::isValueNode)
                .findFirst()
                .orElse(JsonNodeFactory.instance.missingNode());
        long found = paths.stream().map(valueOf).filter(JsonNode::isValueNode).count();
        boolean idIsEnough = paths.stream().allMatch(List.of("id")::equals);
        if (!metadata.path("id").isTextual() || found != values(named) || !(named.isObject() || idIsEnough)) {
            throw SourceException.fatal("A delete at LSN "
                    + metadata.path("lsn").asLong()
                    + " does not name its item by id and the partition key " + paths + " in a form that Headwater"
                    + " knows. Use cosmos.feed=latest with cosmos.delete.when for this container.");
        }
        return fields(metadata.path("id"), valueOf);
    }

    public static JsonNode at(JsonNode item, List<String> path) {
        JsonNode value = item;
        for (String name : path) {
            value = value.path(name);
        }
        return value;
    }

    private ObjectNode fields(JsonNode id, Function<List<String>, JsonNode> valueOf) {
        ObjectNode fields = JsonNodeFactory.instance.objectNode().set("id", id);
        for (List<String> path : paths) {
            JsonNode value = valueOf.apply(path);
            if (value.isValueNode()) {
                ObjectNode parent = fields;
                for (String name : path.subList(0, path.size() - 1)) {
                    parent = parent.withObjectProperty(name);
                }
                parent.set(last(path), value);
            }
        }
        return fields;
    }

    private boolean hasOwnLastName(List<String> path) {
        return paths.stream().filter(other -> last(other).equals(last(path))).count() == 1;
    }

    private static String last(List<String> path) {
        return path.get(path.size() - 1);
    }

    private static long values(JsonNode json) {
        return json.isValueNode()
                ? 1
                : json.valueStream().mapToLong(PartitionKey::values).sum();
    }

    /** Cosmos DB compares numbers as doubles. Jackson prints them alike on every JDK, as Double.toString does not. */
    private static String number(double value) {
        return value == Math.rint(value) && Math.abs(value) < 0x1p63
                ? Long.toString((long) value)
                : NumberOutput.toString(value, true);
    }
}
