package io.headwater.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class SummableNumbersTest {
    @Test
    void turningItOnSendsTheRowsAgainAndTurningItOffSendsNothing() {
        ShopWorker worker = new ShopWorker(new Random(1));
        worker.shop.fill("a", 2);
        worker.run("schema.decimals=decimal(38,18)");

        worker.run("schema.numbers=summable");
        assertThat(worker.operations()).containsExactly("t.db.a r", "t.db.a r");

        worker.run("schema.numbers=inferred");
        assertThat(worker.operations()).isEmpty();
    }
}
