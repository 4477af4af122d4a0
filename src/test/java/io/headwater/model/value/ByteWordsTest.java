package io.headwater.model.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ByteWordsTest {
    @Test
    void findsWhatASearchByteByByteWould() {
        Random random = new Random(1);
        for (int round = 0; round < 100_000; round++) {
            byte[] bytes = new byte[1 + random.nextInt(40)];
            for (int i = 0; i < bytes.length - 1; i++) {
                bytes[i] = (byte) (random.nextInt(12) == 0 ? random.nextInt(256) : random.nextInt(' ', 0x7F));
            }
            int from = random.nextInt(bytes.length);
            int to = random.nextInt(from, bytes.length + 1);
            int end = IntStream.range(from, to)
                    .filter(i -> !ByteWords.isPlain(bytes[i]))
                    .findFirst()
                    .orElse(to);
            byte[] copy = new byte[to - from + Long.BYTES];

            assertThat(ByteWords.firstZero(bytes, from))
                    .isEqualTo(IntStream.range(from, bytes.length)
                            .filter(i -> bytes[i] == 0)
                            .findFirst()
                            .orElseThrow());
            assertThat(ByteWords.endOfPlain(bytes, from, to)).isEqualTo(end);
            assertThat(ByteWords.copyPlain(bytes, from, to - from, copy, 0)).isEqualTo(end == to);
            assertThat(Arrays.equals(copy, 0, end - from, bytes, from, end)).isTrue();
        }
    }
}
