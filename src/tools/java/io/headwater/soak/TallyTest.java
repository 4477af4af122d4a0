package io.headwater.soak;

import static io.headwater.soak.Tally.Flaw.LOST;
import static io.headwater.soak.Tally.Flaw.OUT_OF_ORDER;
import static io.headwater.soak.Tally.Flaw.REPEATED;
import static io.headwater.soak.Tally.Flaw.WRONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.Json;
import io.headwater.rig.Message;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The soak's zeros mean something only if it can count. */
class TallyTest {
    private Ledger ledger = new Ledger();
    private Tally tally = new Tally(Subject.Feed.EVERY_CHANGE, ledger);

    @Test
    void countsChangesThatAreLostRepeatedOrOutOfOrder() {
        Stream.of(1, 2, 3, 4).forEach(version -> ledger.write(Row.of("a", version)));
        add("u", "a", 2);
        add("u", "a", 2);
        add("u", "a", 1);
        add("u", "a", 4);

        assertThat(endRound(Row.of("a", 4))).isEqualTo(Map.of(LOST, 1, REPEATED, 1, OUT_OF_ORDER, 1));
    }

    @Test
    void aSnapshotMustSendEachRowOnceAndOnlyWhereAFaultCallsForIt() {
        ledger.effects().add(Effect.SNAPSHOT);
        add("u", "a", 1);
        add("r", "a", 1);
        add("r", "b", 0);
        assertThat(endRound(Row.of("a", 1), Row.of("b", 0))).isEmpty();

        add("r", "a", 1);
        assertThat(endRound(Row.of("a", 1), Row.of("b", 0))).isEqualTo(Map.of(REPEATED, 1));

        ledger.effects().add(Effect.SNAPSHOT);
        add("r", "a", 1);
        add("r", "a", 1);
        assertThat(endRound(Row.of("a", 1), Row.of("b", 0))).isEqualTo(Map.of(REPEATED, 2, LOST, 1));
    }

    @Test
    void aGapExcusesOnlyTheChangesBeforeItsEnd() {
        Stream.of(1, 2, 3).forEach(version -> ledger.write(Row.of("a", version)));
        tally.endGap(1);
        add("u", "a", 3);

        assertThat(endRound(Row.of("a", 3))).isEqualTo(Map.of(LOST, 1));
        assertThat(tally.examples(LOST)).containsExactly("LOST: " + new Step("a", 2));
    }

    @Test
    void aStaleRowIsWrongAndSoIsADeleteWithoutItsTombstone() {
        add("c", "a", 1);
        add("c", "b", 2);
        ledger.delete("b", 3);
        delete("b");

        assertThat(tally.isComplete(List.of())).isFalse();
        assertThat(endRound()).isEqualTo(Map.of(WRONG, 2, LOST, 1));
    }

    @Test
    void aDeleteOfALiveRowIsWrongEvenIfTheRowComesBack() {
        add("c", "a", 1);
        delete("a");
        tombstone("a");
        add("u", "a", 2);

        assertThat(endRound(Row.of("a", 2))).containsEntry(WRONG, 1);
    }

    @Test
    void aClearMayDeleteALiveRowButOnlyOnce() {
        ledger.effects().add(Effect.CLEAR);
        add("c", "a", 1);
        for (int i = 0; i < 2; i++) {
            delete("a");
            tombstone("a");
        }
        add("c", "a", 2);

        assertThat(endRound(Row.of("a", 2))).isEqualTo(Map.of(REPEATED, 1));
    }

    @Test
    void aComparisonMaySendOnlyARowThatWasDeletedBeforeTheFeedCouldReadIt() {
        tally = new Tally(Subject.Feed.LATEST_VERSIONS, ledger);
        ledger.delete("a", 2);
        add("u", "a", 1);
        tally.addComparison(1);
        delete("a");
        tombstone("a");
        assertThat(endRound()).isEmpty();

        add("u", "b", 3);
        tally.addComparison(1);
        assertThat(endRound(Row.of("b", 3))).isEqualTo(Map.of(LOST, 1));
    }

    @Test
    void aShortScheduleHasEveryKindOfFault() {
        assertThat(Trouble.schedule(Trouble.ALL_KINDS, new Random(1))).contains(Trouble.values());
    }

    private Map<Tally.Flaw, Integer> endRound(Row... table) {
        ledger = new Ledger();
        tally.endRound(List.of(table), ledger);
        return Stream.of(Tally.Flaw.values())
                .filter(flaw -> tally.count(flaw) > 0)
                .collect(Collectors.toMap(flaw -> flaw, tally::count));
    }

    private void add(String op, String row, long version) {
        send(row, Json.print(Map.of("op", op, "after", Row.of(row, version).fields())));
    }

    private void delete(String row) {
        send(row, Json.print(Map.of("op", "d", "before", Map.of("_id", row))));
    }

    private void tombstone(String row) {
        send(row, null);
    }

    private void send(String key, String value) {
        tally.add(new Message("topic", 0, 0, System.currentTimeMillis(), key, value, Map.of()));
    }
}
