package io.headwater.cosmos.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.model.SourceException;
import io.headwater.model.value.JsonText;
import io.headwater.rig.Json;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class JsonCursorTest {
    private static final List<String> PIECES = List.of(
            "a",
            "plain text",
            "é",
            "水",
            "🌊",
            "\\\"",
            "\\\\",
            "\\/",
            "\\b\\f\\n\\r\\t",
            "\\u00e9",
            "\\uD83C\\uDF0A",
            "}",
            "]",
            ",",
            ":",
            "\177");
    private static final List<String> LITERALS = List.of(
            "true",
            "false",
            "null",
            "0",
            "-0",
            "-0.0",
            "1e3",
            "1.5E-300",
            "9007199254740993",
            "9223372036854775807",
            "9223372036854775808",
            "-9223372036854775808",
            "-9223372036854775809",
            "0.1000000000000000055511");

    private final Random random = new Random(1);

    @Test
    void readsWhatJacksonReads() {
        for (int round = 0; round < 20_000; round++) {
            String text = value(3);
            byte[] bytes = text.getBytes(UTF_8);
            JsonNode expected = Json.parse(text);
            JsonCursor skipping = new JsonCursor(bytes);
            skipping.skip();

            assertThat(Json.parse(JsonText.of(new JsonCursor(bytes)::walk)))
                    .as(text)
                    .isEqualTo(expected);
            assertThat(ItemProjection.WHOLE.read(new JsonCursor(bytes)))
                    .as(text)
                    .hasToString(expected.toString());
            assertThat(skipping.position()).as(text).isEqualTo(bytes.length);
        }
    }

    @Test
    void refusesAPageThatIsCutShortOrNoJsonWithoutQuotingIt() {
        String page =
                "{\"_rid\":\"r\",\"Documents\":[{\"id\":\"secret\\u00e9\",\"n\":[1.5,{\"a\":null}],\"_lsn\":12}]}";
        Stream<String> cut = Stream.iterate(0, length -> length < page.length(), length -> length + 1)
                .map(length -> page.substring(0, length));
        Stream<String> other = Stream.of(
                "<html>secret</html>",
                "{\"Documents\":[{\"id\":secret}]}",
                "{\"Documents\":[{\"id\":\"\\secret\"}]}",
                "{\"a\":" + "[".repeat(100_000));

        Stream.concat(cut, other)
                .forEach(body -> assertThatThrownBy(
                                () -> FeedBody.parse(body.getBytes(UTF_8), FeedMode.LATEST, ItemProjection.SYSTEM),
                                body)
                        .isInstanceOf(SourceException.class)
                        .hasMessageContaining("not JSON")
                        .hasMessageNotContaining("secret")
                        .hasNoCause());
    }

    private String value(int depth) {
        return space()
                + switch (random.nextInt(depth == 0 ? 4 : 6)) {
                    case 0 -> text();
                    case 1 -> LITERALS.get(random.nextInt(LITERALS.size()));
                    case 2 -> Long.toString(random.nextLong() >> random.nextInt(64));
                    case 3 ->
                        (random.nextLong() >> random.nextInt(20, 64)) + "." + "0".repeat(random.nextInt(3))
                                + (random.nextLong() >>> random.nextInt(20, 64));
                    case 4 -> some("[", () -> value(depth - 1), "]");
                    default -> some("{", () -> space() + text() + space() + ":" + value(depth - 1), "}");
                };
    }

    private String some(String open, Supplier<String> member, String close) {
        return Stream.generate(member)
                .limit(random.nextInt(4))
                .collect(Collectors.joining(space() + ",", open, space() + close));
    }

    private String text() {
        return random.ints(random.nextInt(5), 0, PIECES.size())
                .mapToObj(PIECES::get)
                .collect(Collectors.joining("", "\"", "\""));
    }

    private String space() {
        return random.nextInt(5) == 0 ? " \r\n\t" : "";
    }
}
