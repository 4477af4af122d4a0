package io.headwater.soak;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The short form of {@code ./soak}: one fault of each kind. */
@Tag("slow")
class SoakIT {
    @Test
    void losesNothingAndUnderExactlyOnceRepeatsNothing() {
        int faults = Trouble.values().length;
        try (Soak soak = new Soak(faults, Long.getLong("seed", 1))) {
            assertThat(soak.run(faults, () -> true))
                    .hasSize(6)
                    .allMatch(result -> result.changes() > 0)
                    .allMatch(Lane.Result::keepsPromises);
        }
    }
}
