package io.headwater.runtime.split;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.Table;
import io.headwater.offset.ReconcileState;
import io.headwater.offset.ReconcileState.Method;
import io.headwater.offset.RuleHistory;
import io.headwater.offset.SettingsHistory;
import io.headwater.offset.SnapshotState;
import io.headwater.offset.SplitOffset;
import io.headwater.runtime.ModelType;
import io.headwater.runtime.StaleRowPolicy;
import io.headwater.runtime.settings.TableChange;
import io.headwater.spi.Meters;
import io.headwater.spi.optional.SplitHandover;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** One split goes on with a table that the splits {@code a} and {@code b} shared. */
class ResumedSharesTest {
    private static final Table TABLE = new Table("db", "a");
    private static final SnapshotState WAITING = SnapshotState.NONE.restarted(TABLE);
    private static final SnapshotState BEGUN =
            SnapshotState.NONE.resumed(TABLE, new SnapshotState.TableSnapshot(List.of("rest"), 5, 10));

    private record NamedShare(String name, String owner) implements SplitHandover.Share {
        @Override
        public String wholeRange() {
            return "all of " + name;
        }

        @Override
        public List<String> narrow(List<String> ranges) {
            return ranges.stream().map(range -> range + " of " + name).toList();
        }
    }

    private static SplitOffset offset(SnapshotState snapshots, Method pending) {
        ReconcileState none = ReconcileState.initial(0);
        return new SplitOffset(
                () -> "0",
                new SplitOffset.Metadata(null, List.of(), 0, 0, RuleHistory.NONE, SettingsHistory.NONE, List.of()),
                snapshots,
                pending == null ? none : none.requesting(List.of(TABLE), ReconcileState.Request.of(pending)));
    }

    /** @param b null if it has stored no offset */
    private static ResumedWork after(SplitOffset a, SplitOffset b) {
        ModelType type = new ModelType(null, null, false, null);
        HeadwaterConfig settings = ConnectorConfigs.parse(
                type, Map.of("topic.prefix", "p", ModelType.TABLES, "a", "kafka.bootstrap.servers", "127.0.0.1:1"));
        Map<String, SplitOffset> owners = new LinkedHashMap<>(Map.of("a", a));
        owners.computeIfAbsent("b", id -> b);
        ResumedWork work = new ResumedWork(
                ":0:1",
                owners,
                table -> List.of(new NamedShare("a", "a"), new NamedShare("b", b == null ? null : "b")),
                type.connect(settings, Meters.NONE),
                new StaleRowPolicy(settings));
        work.add(TABLE, TableChange.NONE, false, true);
        return work;
    }

    private static List<String> ranges(ResumedWork work) {
        return work.snapshots().inProgress().get(TABLE).ranges();
    }

    private static Method pending(ResumedWork work) {
        return work.reconciliation(List.of(TABLE)).methodOf(TABLE);
    }

    @Test
    void onlyWhatNoOwnerHasReadIsLeft() {
        assertThat(ranges(after(offset(BEGUN, null), offset(WAITING, null)))).containsExactly("rest of a", "all of b");
        assertThat(ranges(after(offset(SnapshotState.NONE, null), offset(BEGUN, null))))
                .containsExactly("rest of b");
        assertThat(after(offset(WAITING, null), offset(WAITING, null)).snapshots())
                .isEqualTo(WAITING);
    }

    @Test
    void rowsWithoutAnOwnerAreReadAndSwept() {
        ResumedWork work = after(offset(SnapshotState.NONE, null), null);

        assertThat(ranges(work)).containsExactly("all of b");
        assertThat(pending(work)).isEqualTo(Method.SWEEP);
    }

    @Test
    void aComparisonsScanIsNoSnapshotAndGivesWayToOne() {
        ResumedWork work = after(offset(BEGUN, Method.COMPARE), offset(BEGUN, null));

        assertThat(ranges(work)).containsExactly("rest of b");
        assertThat(pending(work)).isNull();
    }

    @Test
    void oneOwnersClearIsFollowedByASnapshotOfAll() {
        ResumedWork work = after(offset(BEGUN, Method.SWEEP), offset(SnapshotState.NONE, Method.CLEAR));

        assertThat(work.snapshots()).isEqualTo(WAITING);
        assertThat(pending(work)).isEqualTo(Method.CLEAR);
    }

    @Test
    void oneOwnersUnsentDropOfATableThatIsBackBecomesASweep() {
        SplitOffset done = offset(SnapshotState.NONE, null);
        SplitOffset dropping = new SplitOffset(
                done.position(),
                done.metadata().withUnseenDrops(List.of(TABLE)),
                done.snapshots(),
                done.reconciliation());
        ResumedWork work = after(done, dropping);

        assertThat(work.unseenDrops()).isEmpty();
        assertThat(work.snapshots()).isEqualTo(WAITING);
        assertThat(pending(work)).isEqualTo(Method.SWEEP);
    }
}
