package io.headwater.record;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NothingLostTest {
    private static final String PROTOBUF = "value.converter=io.confluent.connect.protobuf.ProtobufConverter";
    private static final String SCALARS = """
            [null, true, 0, -7, 9007199254740993, -9223372036854775808, 123456789012345678901234567890, 2.0, 0.1, -0.0,
             1.0E300, "NaN", "-Infinity", "", "text", "水\\u0000\\"", "half \\ud83c", "oid:12ab", "date:-1", "decimal:1.50"]""";
    private static final Recovery RECOVERY = new Recovery(
            (kind, value) -> Recovery.tagged("$" + kind, JsonNodeFactory.instance.textNode(value.asText())));

    @ParameterizedTest
    @ValueSource(
            strings = {
                "schema.frozen=false",
                "schema.frozen=true",
                "schema.max.fields=10",
                "schema.types=a:json",
                PROTOBUF
            })
    void clashingDocumentsAreRecoveredUnderSchemasThatOnlyGrow(String setting) {
        List<JsonNode> scalars = Recovery.parse(SCALARS).valueStream().toList();
        for (int seed = 0; seed < 25; seed++) {
            Random random = new Random(seed);
            Clashing clashing = new Clashing(random, scalars);
            List<Lossless.Case> cases = Stream.generate(clashing::document)
                    .limit(20)
                    .map(document -> row(document.toString()))
                    .toList();
            SchemaHistory history = new Lossless(new Documents(seed % 2 == 0), Map.of(), RECOVERY)
                    .check(cases, Recorder.settings(setting), random);
            history.assertEachReadsAllOthers();
            history.assertProtobufCarriesEach();
            if (setting.equals(PROTOBUF)) {
                history.assertNoListHadNull();
            }
            if (setting.equals("schema.frozen=true")) {
                assertThat(history.size()).isEqualTo(1);
            }
        }
    }

    @Test
    void whatProtobufLacksIsText() {
        Recorder recorder = Recorder.of(PROTOBUF).sample("{l:[1], at:'date:0', o:[{l:[1]}]}");

        assertThat(recorder.after("{l:[1,null], at:'date:253402300800000', o:[{l:[null]}]}"))
                .isEqualTo("{'o':[{'l__json':'[null]'}],'l__json':'[1,null]','at__string':'+10000-01-01T00:00:00Z'}");
        assertThat(recorder.after("{l:[2], at:'date:5'}")).isEqualTo("{'l':[2],'at':5}");
    }

    @Test
    void nestingDeeperThanAnyDatabaseAllowsIsKept() {
        List<Lossless.Case> cases = List.of(
                row("{\"a\":".repeat(250) + "1" + "}".repeat(250)),
                row("{\"b\":" + "[".repeat(250) + "1" + "]".repeat(250) + "}"),
                row("{\"c\":[".repeat(125) + "1" + "]}".repeat(125)));
        new Lossless(new Documents(false), Map.of(), RECOVERY)
                .check(cases, Map.of(), new Random(1))
                .assertEachReadsAllOthers();
    }

    private static Lossless.Case row(String json) {
        String input = json.replaceAll("\"(NaN|-Infinity)\"", "$1");
        String expected = json.replaceAll("\"(NaN|-Infinity)\"", "{\"\\$numberDouble\":\"$1\"}")
                .replaceAll("\"(oid|date|decimal):([^\"]*)\"", "{\"\\$$1\":\"$2\"}");
        return new Lossless.Case(Documents.parse(input), Recovery.parse(expected));
    }
}
