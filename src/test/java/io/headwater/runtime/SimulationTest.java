package io.headwater.runtime;

import java.util.Random;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/**
 * The engine against a model database and a model Kafka, with random writes, timings, outages and crashes, and all else
 * that a {@link Scenario} allows. {@code -Dseed=N} plays other runs, and {@code -Druns=N} more of them.
 */
class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("seed", 0);
    private static final int RUNS = Integer.getInteger("runs", 1500);

    @Test
    void theTopicsEqualTheDatabaseWhateverHappens() {
        for (long seed = FIRST_SEED; seed < FIRST_SEED + RUNS; seed++) {
            Random random = new Random(new SplittableRandom(seed).nextLong());
            Scenario scenario = Scenario.atRandom(random);
            try {
                new SimulatedRun(random, scenario).play();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("With -Dseed=" + seed + ": " + scenario, e);
            }
        }
    }
}
