package io.headwater.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Rows that were sent while no interval was set have no digest, like those of version 0.2.1. */
class FirstComparisonTest {
    private final ShopWorker worker = new ShopWorker(new Random(1));
    private final Shop shop = worker.shop;

    @BeforeEach
    void sendRowsAndDeleteOneUnseen() {
        shop.fill("a", 3);
        worker.run();
        worker.forgetInOffset("compared");
        shop.rows(Shop.table("a")).remove(1L);
        shop.defaultReconcileInterval = Optional.of(Duration.ofHours(1000));
    }

    @Test
    void whereOnlyDeletesAreMissedItSendsOnlyThose() {
        worker.run();

        assertThat(worker.operations()).containsExactly("t.db.a d", "t.db.a tombstone");
    }

    @Test
    void whereWritesAreMissedItSendsTheRowsAgain() {
        shop.feedMissesWrites = true;
        worker.run();

        assertThat(worker.operations()).containsExactly("t.db.a u", "t.db.a u", "t.db.a d", "t.db.a tombstone");
    }

    @Test
    void soDoesOneThatTheUserAsksFor() {
        worker.run("reconcile.interval=1000h");

        assertThat(worker.operations()).containsExactly("t.db.a u", "t.db.a u", "t.db.a d", "t.db.a tombstone");
    }
}
