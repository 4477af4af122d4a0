package io.headwater.promises;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.rig.Json;
import io.headwater.rig.Stack;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** The rows that the suite writes, and their comparison wherever they were read. */
final class Rows {
    private static final List<String> TEXTS =
            List.of("plain", "", "a \"quote\" and a \\", "line\nbreak", "žluťoučký 水 🌊");

    private Rows() {}

    /** What the suite wrote of a row. A typed record has a null where the row has no field. */
    record Content(String name, long version, String text, Boolean flag) {
        static Content of(JsonNode row) {
            return new Content(
                    row.path("name").asText(),
                    row.path("version").asLong(-1),
                    row.path("text").textValue(),
                    row.hasNonNull("flag") ? row.get("flag").asBoolean() : null);
        }
    }

    static String name(int number) {
        return "row" + number;
    }

    /** Version 0 marks a row that was there before the connector. */
    static List<Map<String, Object>> initial(int count) {
        Random random = new Random(count);
        return IntStream.range(0, count)
                .mapToObj(i -> random(name(i), 0, random))
                .toList();
    }

    /** Rows of version 0 that no writer touches. */
    static List<Map<String, Object>> named(List<String> names) {
        Random random = new Random(names.size());
        return names.stream().map(name -> random(name, 0, random)).toList();
    }

    static List<String> newNames(String stem, int count) {
        String unique = Stack.name(stem);
        return IntStream.range(0, count).mapToObj(i -> unique + "-" + i).toList();
    }

    static Map<String, Object> random(String name, long version, Random random) {
        Map<String, Object> row = new LinkedHashMap<>();
        row.put("name", name);
        row.put("version", version);
        if (random.nextInt(4) > 0) {
            row.put("text", TEXTS.get(random.nextInt(TEXTS.size())));
        }
        if (random.nextBoolean()) {
            row.put("flag", random.nextBoolean());
        }
        return row;
    }

    static List<Content> of(Table table) {
        List<JsonNode> rows = new ArrayList<>();
        table.rows().forEach(row -> rows.add(Json.MAPPER.valueToTree(row)));
        return of(rows);
    }

    static List<Content> of(Collection<JsonNode> rows) {
        return rows.stream()
                .map(Content::of)
                .sorted(Comparator.comparing(Content::name))
                .toList();
    }

    /** The first few rows that only one side has: empty when they are equal. */
    static List<String> differences(List<Content> database, List<Content> topic) {
        Map<Content, Integer> surplus = new LinkedHashMap<>();
        database.forEach(row -> surplus.merge(row, 1, Integer::sum));
        topic.forEach(row -> surplus.merge(row, -1, Integer::sum));
        return surplus.entrySet().stream()
                .filter(row -> row.getValue() != 0)
                .map(row -> (row.getValue() > 0 ? "only in the database: " : "only in the topic: ") + row.getKey())
                .limit(10)
                .toList();
    }
}
