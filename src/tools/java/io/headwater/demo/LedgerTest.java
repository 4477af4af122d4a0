package io.headwater.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class LedgerTest {
    private final Ledger ledger = new Ledger();
    private final Instant later = Instant.now().plus(Ledger.GRACE.multipliedBy(100));

    @Test
    void countsAWriteThatArrivesTwice() {
        ledger.write("a", () -> {});
        ledger.arrived("a");
        ledger.arrived("a");

        assertThat(ledger.counts(later))
                .extracting("written", "arrived", "lost", "repeated")
                .containsExactly(1L, 1L, 0L, 1L);
    }

    @Test
    void aMissingWriteIsLostUnlessTheConnectorWasJustDown() {
        ledger.write("a", () -> {});
        ledger.write("b", () -> {});
        ledger.arrived("b");
        assertThat(ledger.counts(later)).extracting("underway", "lost").containsExactly(0L, 1L);

        ledger.connectorIsDown(later);
        assertThat(ledger.counts(later)).extracting("underway", "lost").containsExactly(1L, 0L);
    }

    @Test
    void onlyALaterWriteToTheSameRowSupersedesOne() {
        ledger.overwrite("milk", "1", () -> {});
        ledger.overwrite("eggs", "2", () -> {});
        ledger.overwrite("milk", "3", () -> {});
        ledger.overwrite("milk", "4", () -> {});
        ledger.arrived("3");

        assertThat(ledger.counts(later)).extracting("superseded", "lost").containsExactly(1L, 2L);
    }
}
