package io.headwater.runtime;

import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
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
        play(FIRST_SEED, RUNS, (scenario, random) -> Model.Transactions.NONE);
    }

    @Test
    void transactionsStayExactAndWholeWhateverHappens() {
        play(
                FIRST_SEED,
                RUNS / 4,
                (scenario, random) -> scenario.exactlyOnce() && random.nextBoolean()
                        ? Model.Transactions.WHOLE
                        : Model.Transactions.COUNTED);
    }

    /** A crash parts a repair's delete from its tombstone, and compaction then removes every older row. */
    @Test
    void aCompactedTopicIsNotTakenForANewOne() {
        play(7651, 1, (scenario, random) -> Model.Transactions.NONE);
    }

    private static void play(long first, int runs, BiFunction<Scenario, Random, Model.Transactions> choice) {
        for (long seed = first; seed < first + runs; seed++) {
            Random random = new Random(new SplittableRandom(seed).nextLong());
            Scenario scenario = Scenario.atRandom(random);
            Model.Transactions transactions = choice.apply(scenario, random);
            try {
                new SimulatedRun(random, scenario, transactions).play();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("With -Dseed=" + seed + ": " + scenario + ", transactions " + transactions, e);
            }
        }
    }
}
