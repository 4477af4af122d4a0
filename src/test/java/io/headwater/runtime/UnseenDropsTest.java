package io.headwater.runtime;

import static io.headwater.runtime.ShopWorker.BROKERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A table that is dropped while no feed watches it is treated as {@code on.drop} says. No other loses a row. */
class UnseenDropsTest {
    enum Absence {
        GAP,
        RESET,
        UNSTORED_START,
        EXCLUDED
    }

    private final ShopWorker worker = new ShopWorker(new Random(1));
    private final Shop shop = worker.shop;

    @BeforeEach
    void fill() {
        shop.fill("a", 4);
        shop.fill("b", 4);
    }

    /** Sends both tables, and makes sure that the next run's feed misses what happens to the second. */
    private void unseen(Absence absence, Runnable action) {
        if (absence == Absence.UNSTORED_START) {
            worker.runUntil(record -> worker.operations().size() == 8);
        } else {
            worker.run();
        }
        if (absence == Absence.EXCLUDED) {
            worker.run("shop.tables=a");
        }
        action.run();
        shop.put("a", 0, "north");
        switch (absence) {
            case GAP -> shop.loseLog();
            case RESET, UNSTORED_START -> worker.offsets.all().clear();
            case EXCLUDED -> {
                worker.run();
                assertThat(worker.replay("t.db.b")).hasSize(4);
                worker.config.remove(Shop.TABLES);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void itsRowsAreDeleted(Absence absence) {
        unseen(absence, () -> shop.drop("b"));
        worker.run();
        assertThat(worker.latest("t.db.b")).isEmpty();
        assertThat(worker.replay("t.db.a")).hasSize(4);
        assertThat(worker.notices("drop")).containsExactly("Table db.b was dropped.");
    }

    @ParameterizedTest
    @EnumSource
    void aHiddenTableLosesNothing(Absence absence) {
        unseen(absence, () -> shop.hidden.add("b"));
        worker.run();
        assertThat(worker.replay("t.db.b")).hasSize(4);
        assertThat(worker.notices("drop")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"shop.tables=a", "name=another", "on.stale.rows=keep", "on.drop=announce", "topic.prefix=u"})
    void rowsStayThatAreNotThisConnectorsToDelete(String setting) {
        unseen(Absence.RESET, () -> shop.drop("b"));
        worker.run(setting);
        assertThat(worker.replay("t.db.b")).hasSize(4);
        assertThat(worker.notices("drop")).hasSize(setting.startsWith("on.drop") ? 1 : 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itIsFoundInAMergedTopicWithOrWithoutHeaders(boolean dropsHeaders) {
        worker.config.put("topic.template", "all");
        worker.kafka.dropsHeaders = dropsHeaders;
        unseen(Absence.RESET, () -> shop.drop("b"));
        worker.kafka.dropsHeaders = false;
        worker.run();
        assertThat(worker.latest("all").keySet()).hasSize(4).allMatch(key -> key.containsValue("a"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 30})
    void itIsFoundWhateverItsTopicMakesOfItsName(int repeats) {
        String name = "order lines".repeat(repeats);
        shop.fill(name, 2);
        unseen(Absence.RESET, () -> shop.drop(name));
        worker.run();
        assertThat(worker.operations())
                .filteredOn(operation -> operation.matches("t.db.order_lines.* d"))
                .hasSize(2);
    }

    @Test
    void aTopicThatIsTakenUpAgainLearnsOfTheDropsThatItMissed() {
        worker.run();
        shop.drop("b");
        worker.run("topic.prefix=u");
        assertThat(worker.replay("t.db.b")).hasSize(4);
        worker.run("topic.prefix=t");
        assertThat(worker.latest("t.db.b")).isEmpty();
    }

    @Test
    void eachTruncateRecordIsSentOnceThroughCrashes() {
        worker.kafka.partitions = 1;
        worker.config.put("on.drop", "truncate");
        shop.fill("c", 1);
        unseen(Absence.GAP, () -> {
            shop.drop("b");
            shop.drop("c");
        });
        worker.runUntil(record -> !worker.notices("gap").isEmpty());
        worker.runUntil(record -> ShopWorker.operation(record).equals("t"));
        assertThat(worker.operations()).containsExactly("t.db.b t");
        worker.run();
        assertThat(worker.operations())
                .filteredOn(operation -> operation.endsWith(" t"))
                .containsExactly("t.db.c t");
    }

    @Test
    void onDropFailStopsOnlyWhileTheTopicHasRows() {
        unseen(Absence.GAP, () -> shop.drop("b"));
        assertThatThrownBy(() -> worker.run("on.drop=fail")).hasMessageContainingAll("db.b", "on.drop=fail");
        worker.run("on.drop=delete");
        assertThat(worker.latest("t.db.b")).isEmpty();
        worker.offsets.all().clear();
        worker.run("on.drop=fail");
        assertThat(worker.operations()).hasSize(4);
    }

    @Test
    void withoutKafkaAGapThatLosesATableWithRowsStops() {
        worker.config.remove(BROKERS);
        worker.run("start.from=now", "shop.tables=b");
        shop.put("b", 0, "north");
        worker.run();
        shop.drop("b");
        shop.loseLog();
        assertThatThrownBy(worker::run).hasMessageContainingAll(BROKERS, "on.drop=announce");
        worker.run(BROKERS + "=" + SimulatedKafka.ADDRESS);
        assertThat(worker.latest("t.db.b")).isEmpty();
    }

    @Test
    void withoutKafkaAGapThatLosesATableWithoutRowsGoesOn() {
        worker.config.remove(BROKERS);
        worker.run("start.from=now", "shop.tables=b");
        shop.drop("b");
        shop.loseLog();
        worker.run();
        assertThat(worker.notices("gap")).hasSize(1);
    }
}
