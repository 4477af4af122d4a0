package io.headwater.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.Table;
import io.headwater.mongodb.MongoDbSourceConnector;
import io.headwater.offset.OffsetFormat;
import io.headwater.offset.RuleHistory;
import io.headwater.offset.SplitOffset;
import io.headwater.spi.Event;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RuleInheritanceTest {
    private static final Table USERS = new Table("shop", "users");
    private static final Table OLD = new Table("shop", "users_old");
    private static final List<String> SSN = List.of("ssn");

    @Test
    void aStoredRenameHidesTheFieldInTheNextRunUntilItsTableIsDropped() {
        Map<String, Object> stored = Map.of("version", 1L, "position", "p", "began", 5L, "renamed", """
                        [{"table":{"database":"shop","name":"users_old"},"from":[{"database":"shop","name":"users"}]}]""");
        SplitOffset offset = OffsetFormat.read(stored);
        RuleInheritance inheritance = excluding("users:ssn");
        RuleHistory history = inheritance.resume(offset.metadata().rules(), table -> true, List.of(OLD));

        assertThat(history).isEqualTo(renamed(excluding("users:ssn")));
        assertThat(OffsetFormat.write(offset.with(history))).isEqualTo(stored);
        assertThat(inheritance.filters().of(OLD).hides(SSN)).isTrue();
        assertThat(inheritance.apply(new Event.Drop(() -> "q", OLD, 0), history))
                .isEqualTo(RuleHistory.NONE);
        assertThat(inheritance.filters().of(OLD).hides(SSN)).isFalse();
    }

    @Test
    void aRenameThatChangesNoRuleIsNotStored() {
        assertThat(renamed(excluding("ssn,users*:card,orders:note"))).isEqualTo(RuleHistory.NONE);
    }

    @Test
    void aRuleThatLostItsTableInAGapStopsTheSnapshot() {
        RuleInheritance inheritance = excluding("users:ssn");
        inheritance.checkAfterGap(RuleHistory.NONE, List.of(USERS));
        inheritance.checkAfterGap(renamed(inheritance), List.of(OLD));

        assertThatThrownBy(() -> inheritance.checkAfterGap(RuleHistory.NONE, List.of(OLD)))
                .hasMessageContainingAll("users:ssn matches no table", "present name");
    }

    private static RuleHistory renamed(RuleInheritance inheritance) {
        return inheritance.apply(new Event.Rename(() -> "p", USERS, OLD, true, true, false, 0), RuleHistory.NONE);
    }

    private static RuleInheritance excluding(String entries) {
        return new RuleInheritance(ConnectorConfigs.parse(
                new MongoDbSourceConnector().type(),
                Map.of("mongodb.uri", "mongodb://127.0.0.1", "topic.prefix", "p", "fields.exclude", entries)));
    }
}
