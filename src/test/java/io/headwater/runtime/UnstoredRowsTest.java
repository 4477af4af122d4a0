package io.headwater.runtime;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.runtime.Scenario.Topics;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * An at-least-once worker can crash before any stored offset tells of a table's first rows. A task that cannot read its
 * topics must still stop when those rows go stale.
 */
class UnstoredRowsTest {
    private final Random random = new Random(1);
    private final Scenario scenario = Stream.generate(() -> Scenario.atRandom(random))
            .filter(next -> next.topics() == Topics.UNREAD && next.plain() && !next.exactlyOnce())
            .findFirst()
            .orElseThrow();
    private final Model model = new Model(random, scenario);
    private final SimulatedWorker worker =
            new SimulatedWorker(new ModelType(model, random, false, () -> {}), new SimulatedKafka(random, 1));
    private final Map<String, String> config = scenario.config();

    UnstoredRowsTest() {
        // Records without a schema wait for nothing but the first offset.
        config.put("record.format", "json");
        config.put("value.converter", "org.apache.kafka.connect.converters.ByteArrayConverter");
    }

    @Test
    void aDropAfterASnapshotsFirstRowsStopsTheTask() {
        IntStream.range(0, 40).forEach(i -> model.writeAtRandom());
        worker.start(config);
        stepUntil(() -> !worker.offsets.all().isEmpty());
        sendRowsAndStoreNothing();

        model.drop(worker.rows().get(0).table());

        assertThatARestartStops();
    }

    @Test
    void aLostPositionAfterAStreamsFirstRowsStopsTheTask() {
        worker.start(config);
        stepUntil(worker::isDone);
        IntStream.range(0, 40).forEach(i -> model.writeAtRandom());
        sendRowsAndStoreNothing();

        model.oldest = model.log.size();

        assertThatARestartStops();
    }

    private void sendRowsAndStoreNothing() {
        worker.storesOneIn = Integer.MAX_VALUE;
        stepUntil(() -> !worker.rows().isEmpty());
        worker.storesOneIn = 1;
    }

    private void assertThatARestartStops() {
        worker.start(config);
        assertThatThrownBy(() -> stepUntil(worker::isDone)).hasMessageContaining(Scenario.BROKERS);
    }

    private void stepUntil(BooleanSupplier condition) {
        for (int steps = 0; !condition.getAsBoolean(); steps++) {
            if (steps == 50_000) {
                throw new AssertionError("The task makes no progress.");
            }
            worker.step();
        }
    }
}
