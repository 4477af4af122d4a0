package io.headwater.soak;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The short form of {@code ./soak}: every kind of fault. */
@Tag("slow")
class SoakIT {
    @Test
    void losesNothingAndUnderExactlyOnceRepeatsNothing() {
        try (Soak soak = new Soak(Long.getLong("seed", 1))) {
            assertThat(soak.run(Trouble.ALL_KINDS, () -> true)).isEmpty();
        }
    }
}
