package io.headwater.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class LedgerTest {
    private long now;
    private final Ledger ledger = new Ledger(() -> now);

    @Test
    void countsAWriteThatArrivesTwiceButNoRepair() {
        write(Write.logged("milk", "a"));
        ledger.arrived("a", false);
        ledger.arrived("a", false);
        ledger.arrived("a", true);

        assertThat(ledger.counts())
                .extracting("written", "arrived", "lost", "repeated", "repairs")
                .containsExactly(1L, 1L, 0L, 1L, 1L);
    }

    @Test
    void anOutageNeitherLosesAWriteNorHidesALoss() {
        write(Write.logged("milk", "missing"));
        deliverOthersFor(Ledger.GRACE.dividedBy(2));
        now += Duration.ofHours(1).toMillis();
        deliverOthersFor(Duration.ofSeconds(1));
        assertThat(ledger.counts()).extracting("underway", "lost").containsExactly(1L, 0L);

        deliverOthersFor(Ledger.GRACE);
        assertThat(ledger.counts()).extracting("underway", "lost", "lagMs").containsExactly(0L, 1L, 1000L);

        now += Duration.ofHours(1).toMillis();
        assertThat(ledger.counts().lost()).isOne();
    }

    @Test
    void onlyALaterWriteToTheSameRowTakesThePlaceOfASkippableOne() {
        write(Write.logged("milk", "0"));
        write(Write.skippable("milk", "1"));
        write(Write.skippable("eggs", "2"));
        write(Write.skippable("milk", "3"));
        write(Write.skippable("milk", "4"));
        ledger.arrived("3", false);

        assertThat(ledger.counts()).extracting("arrived", "skipped", "underway").containsExactly(1L, 1L, 3L);
    }

    private void write(Write write) {
        ledger.write(write, () -> {});
    }

    private void deliverOthersFor(Duration time) {
        for (int second = 0; second < time.toSeconds(); second++) {
            String name = "at " + now;
            write(Write.logged(name, name));
            now += 1000;
            ledger.arrived(name, false);
        }
    }
}
