package io.headwater.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The bounds on rows and schemas that docs/records.md states. */
class BoundsTest {
    private static final Recovery RECOVERY = new Recovery((kind, value) -> value);

    @ParameterizedTest
    @EnumSource
    void aRowStaysWithinAMultipleOfItsDocumentAndASchemaWithinItsSize(Shapes.Kind kind) {
        for (int seed = 0; seed < Integer.getInteger("seeds", 4); seed++) {
            Random random = new Random(seed * 7919L + kind.name().hashCode());
            Supplier<ObjectNode> documents = new Shapes(random).table(kind);
            boolean large = kind == Shapes.Kind.LARGE || kind == Shapes.Kind.LONG_LISTS;
            Recorder recorder = Recorder.of("schema.frozen=" + (seed % 4 == 3));
            recorder.sample(Stream.generate(() -> documents.get().toString())
                    .limit(random.nextInt(large ? 2 : 200))
                    .toArray(String[]::new));
            for (int i = 0; i < (large ? 2 : 12); i++) {
                if (random.nextInt(6) == 0) {
                    recorder.restart(Map.of());
                }
                assertWholeAndBounded(recorder, documents.get());
            }
            assertWholeAndBounded(recorder, Recovery.parse("{\"_id\":1}"));
        }
    }

    @Test
    void listsThatAreSparseFromTheFirstAreJsonText() {
        Shapes shapes = new Shapes(new Random(1));
        Recorder recorder = Recorder.of();
        for (int items : List.of(100, 300, 1, 100)) {
            ObjectNode document = shapes.oneKeyItems(items);
            assertThat(assertWholeAndBounded(recorder, document).get("items").textValue())
                    .isEqualTo(document.get("items").toString());
        }
        assertThat(recorder.notices).containsExactly("New fields: items.");
    }

    @Test
    void onlyTheSparseListsOfATypedFieldGoToItsSibling() {
        Recorder recorder = Recorder.of().sample("{items:[" + dense(300) + "]}");
        recorder.restart(Map.of());
        Shapes shapes = new Shapes(new Random(1));
        assertThat(assertWholeAndBounded(recorder, shapes.oneKeyItems(100)).has("items__json"))
                .isTrue();
        assertThat(assertWholeAndBounded(recorder, shapes.oneKeyItems(2)).get("items"))
                .hasSize(2);
        JsonNode full = Recovery.parse("{\"items\":[" + (dense(300) + ",").repeat(99) + "{}]}");
        assertThat(assertWholeAndBounded(recorder, full).get("items")).hasSize(100);
    }

    @Test
    void aDenseRowGetsAllItsFieldsWhereverTheNewOnesStand() {
        Recorder recorder = Recorder.of().sample(dense(900));
        assertThat(recorder.after("{first:1," + dense(900).substring(1)))
                .contains("'first':1")
                .doesNotContain("_rest");
    }

    @Test
    void wideSparseRowsStopAtAFewHundredFields() {
        Recorder recorder = Recorder.of();
        for (int i = 0; i < 900; i++) {
            recorder.create("{_id:1,name" + i + ":1}");
        }
        assertThat(assertWholeAndBounded(recorder, Recovery.parse("{\"name899\":1}")))
                .hasSize(217);
    }

    @Test
    void oneRowOfLongNamesLeavesRoomForTheOthers() {
        Recorder recorder = Recorder.of("errors.tolerance=all")
                .sample(Shapes.cyrillicNames().toString(), "{_id:0}");
        assertWholeAndBounded(recorder, Shapes.cyrillicNames());
        assertThat(recorder.after("{_id:1,later:2}")).isEqualTo("{'_id':1,'later':2}");
    }

    @Test
    void aListFieldThatAnEarlierReleaseStoredTakesEveryListThatFits() {
        Recorder recorder = Recorder.of();
        String names = IntStream.range(0, 300)
                .mapToObj(i -> ",[0,\"name" + i + "\",\"int64\"]")
                .collect(Collectors.joining());
        store(recorder, "[[-1,\"items\",\"list(object)\"]" + names + "]");
        Shapes shapes = new Shapes(new Random(1));
        for (int round = 0; round < 2; round++) {
            assertThat(assertWhole(recorder, shapes.oneKeyItems(100)).at("/items/99"))
                    .hasSize(300);
            for (int items : List.of(235, 300, 30_000)) {
                assertThat(assertWhole(recorder, shapes.oneKeyItems(items))
                                .get("items__json")
                                .isTextual())
                        .isTrue();
            }
            recorder.restart(Map.of());
        }
    }

    @Test
    void aSchemaThatAnEarlierReleaseLetGrowTooLargeKeepsItsFieldsAndBlocksNoRow() {
        ArrayNode fields = JsonNodeFactory.instance.arrayNode();
        fields.addArray().add(-1).add("_id").add("int64");
        Shapes.cyrillicNames()
                .fieldNames()
                .forEachRemaining(name -> fields.addArray().add(-1).add(name).add("int64"));
        Recorder recorder = Recorder.of();
        store(recorder, fields.toString());
        assertThat(assertWhole(recorder, Shapes.cyrillicNames())).hasSize(801);
        recorder.restart(Map.of("on.oversize", "reference"));
        assertThat(recorder.after("{_id:2,later:1}")).isEqualTo("{'_id':2,'_rest':'{`later`:1}'}");

        recorder.restart(Map.of("errors.tolerance", "all"));
        assertThatThrownBy(() -> recorder.create("{_id:0}"))
                .hasMessageContaining("repeat key.converter and value.converter");
        recorder.restart(Map.of("value.converter", "JsonConverter", "value.converter.schemas.enable", "false"));
        assertThat(recorder.after("{_id:0}")).isEqualTo("{'_id':0}");
    }

    private static void store(Recorder recorder, String fields) {
        recorder.stored.put("p.shop.orders", Map.of("version", 1L, "fields", fields));
    }

    private static String dense(int keys) {
        return IntStream.range(0, keys).mapToObj(i -> "\"name" + i + "\":1").collect(Collectors.joining(",", "{", "}"));
    }

    private static JsonNode assertWhole(Recorder recorder, JsonNode document) {
        return written(recorder, document).at("/payload/after");
    }

    private static JsonNode assertWholeAndBounded(Recorder recorder, JsonNode document) {
        JsonNode record = written(recorder, document);
        assertThat(bytes(record.at("/payload/after"))).isLessThanOrEqualTo(18 * bytes(document) + 48_000);
        assertThat(bytes(record.at("/schema/fields/1"))).isLessThanOrEqualTo(128_000);
        assertThat(bytes(recorder.stored.get("p.shop.orders"))).isLessThanOrEqualTo(128_000);
        return record.at("/payload/after");
    }

    private static JsonNode written(Recorder recorder, JsonNode document) {
        JsonNode record = Recovery.parse(Recorder.bytes(recorder.create(document.toString()), true));
        assertThat(RECOVERY.row(record, "after").equals(Recovery.comparable(document)))
                .as("the row is whole")
                .isTrue();
        return record;
    }

    private static int bytes(Object json) {
        return json.toString().getBytes(UTF_8).length;
    }
}
