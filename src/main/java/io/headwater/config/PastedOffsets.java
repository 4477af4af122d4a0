package io.headwater.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads {@code start.position}: a bare token, or JSON that holds offsets, such as the answer of Connect's REST API. */
public final class PastedOffsets {
    private PastedOffsets() {}

    /** The text without surrounding spaces and quotes, or a trailing comma. */
    public static String unquoted(String text) {
        return text.strip().replaceAll("^[\"']|[\"']?,?$", "");
    }

    /** The outermost values that are offsets, at any depth. Throws IllegalArgumentException if the text is not JSON. */
    public static List<JsonNode> find(String json, Predicate<JsonNode> isOffset) {
        try (MappingIterator<JsonNode> roots =
                new ObjectMapper().readerFor(JsonNode.class).readValues(json)) {
            return roots.readAll().stream()
                    .flatMap(root -> find(root, isOffset))
                    .toList();
        } catch (IOException e) {
            throw new IllegalArgumentException("This is not valid JSON.", e);
        }
    }

    private static Stream<JsonNode> find(JsonNode node, Predicate<JsonNode> isOffset) {
        return isOffset.test(node) ? Stream.of(node) : node.valueStream().flatMap(child -> find(child, isOffset));
    }

    /** The IllegalArgumentException that a database's parser throws for a pasted start, as a problem of the setting. */
    public static void check(Start start, Consumer<String> parser, ConfigProblems problems) {
        try {
            if (start instanceof Start.Pasted pasted) {
                parser.accept(pasted.text());
            }
        } catch (IllegalArgumentException e) {
            problems.add(HeadwaterConfig.START_POSITION, String.valueOf(e.getMessage()));
        }
    }
}
