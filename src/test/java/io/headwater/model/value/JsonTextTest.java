package io.headwater.model.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class JsonTextTest {
    private final ObjectMapper jackson = new ObjectMapper();
    private final JsonText json = new JsonText();

    @Test
    void everyCharacterIsReadBackFromNamesAndFromText() throws IOException {
        for (int c = 0; c <= Character.MAX_VALUE; c++) {
            String text = "x".repeat(c % 200) + (char) c + ",";
            // Jackson reads half a surrogate pair in text, but not in a name.
            String name = Character.isSurrogate((char) c) ? "" : text;
            byte[] bytes = json.bytes(Tree.asValue(new Tree.Fields(List.of(name), List.of(text))));
            assertThat(jackson.readTree(new String(bytes, UTF_8)).path(name).textValue())
                    .isEqualTo(text);
        }
    }

    @Test
    void utf8IsReadBack() throws IOException {
        for (String text : List.of("", "plain", "a\"b\\c\n\0\u007f", "é水🌊".repeat(1000))) {
            byte[] padded = ("<" + text + ">").getBytes(UTF_8);
            assertThat(jackson.readTree(json.bytes(out -> out.text(padded, 1, padded.length - 2)))
                            .textValue())
                    .isEqualTo(text);
        }
    }

    @Test
    void everyDoubleHasItsShortestSpelling() {
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            double price = random.nextLong(-100, (long) Math.pow(10, 1 + i % 11)) / 100.0;
            double any = Double.longBitsToDouble(random.nextLong());
            for (double value : List.of(price, Math.nextUp(price), -price, Double.isFinite(any) ? any : 1e7)) {
                assertThat(json.text(out -> out.fraction(value))).isEqualTo(NumberOutput.toString(value, true));
            }
        }
    }

    @Test
    void aWalkThatFailsLeavesNothingBehind() {
        assertThatThrownBy(() -> json.bytes(out -> {
                    out.beginList();
                    throw new IllegalStateException();
                }))
                .isInstanceOf(IllegalStateException.class);
        Tree.Items empty = new Tree.Items(List.of());
        assertThat(json.text(Tree.asValue(new Tree.Items(Arrays.asList(empty, null, Long.MIN_VALUE, "")))))
                .isEqualTo("[[],null,-9223372036854775808,\"\"]");
    }
}
