package io.headwater.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.model.Table;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableMatcherTest {
    @ParameterizedTest
    @CsvSource({
        "s*, stock, true",
        "s*, orders, false",
        "*ho*, orders, false",
        "s*.*, orders, true",
        "*.o*, orders, true",
        "shop.orders, orders, true",
        "crm.orders, orders, false",
        "fs.files, fs.files, true",
        "shop.fs.files, fs.files, true",
        "*, orders, true"
    })
    void aGlobSpeaksOfTheDatabaseOnlyBeforeADot(String glob, String table, boolean matches) {
        assertThat(TableMatcher.parse(glob).matches(new Table("shop", table))).isEqualTo(matches);
        assertThat(new SnapshotRequest(glob, "1").matches(new Table("shop", table)))
                .isEqualTo(matches);
    }

    @ParameterizedTest
    @ValueSource(strings = {"shop", "shop*", "*secret*", "s?op"})
    void aListOfSeveralDatabasesRefusesAGlobThatCouldMeanEither(String glob) {
        assertThatThrownBy(() -> TableMatcher.requireDatabase("*, *_tmp, shop.*, " + glob))
                .hasMessageContaining("Write " + glob + ".* for a database, or *." + glob);
    }
}
