package io.headwater.cosmos.value;

import static io.headwater.cosmos.TestContainer.item;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionKeyTest {
    private static final PartitionKey FLAT = PartitionKey.of(List.of("/k"));
    private static final PartitionKey NESTED = PartitionKey.of(List.of("/address/city"));

    @Test
    void distinctKeysNeverShareTheirText() {
        assertThat(Stream.of(
                                "'a'", "''", "'1'", "1", "1.5", "true", "'true'", "null", "'null'", "{}", "'[1]'",
                                "'[{}]'")
                        .map(value -> FLAT.text(item("{'k':" + value + "}"))))
                .containsExactly(
                        "a",
                        "",
                        "1",
                        "[1]",
                        "[1.5]",
                        "[true]",
                        "true",
                        "[null]",
                        "null",
                        "[{}]",
                        "[\"[1]\"]",
                        "[\"[{}]\"]");
    }

    @Test
    void equalKeysNeverGetTwo() {
        assertThat(Stream.of("100", "100.0", "1e2").map(value -> FLAT.text(item("{'k':" + value + "}"))))
                .containsOnly("[100]");
        assertThat(FLAT.text(item("{'k':-0.0}"))).isEqualTo("[0]");
        assertThat(FLAT.text(item("{}"))).isEqualTo("[{}]");
    }

    @Test
    void readsQuotedNamesInAPath() {
        assertThat(PartitionKey.of(List.of("/\"a/b\"/c", "/'d e'")).paths())
                .containsExactly(List.of("a/b", "c"), List.of("d e"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'city':'Oslo'}",
                "{'address':{'city':'Oslo'}}",
                "{'address/city':'Oslo'}",
                "{'/address/city':'Oslo'}",
                "{'address.city':'Oslo'}"
            })
    void aDeleteMaySpellANestedKeyInAnyLikelyWay(String named) {
        assertThat(NESTED.identityFieldsOfDelete(item("{'id':'a','partitionKey':" + named + "}")))
                .isEqualTo(item("{'id':'a','address':{'city':'Oslo'}}"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'id':'a','partitionKey':{}}", "{'id':'a','partitionKey':{'k':{}}}"})
    void aDeleteMayLeaveAMissingKeyOut(String metadata) {
        assertThat(FLAT.identityFieldsOfDelete(item(metadata))).isEqualTo(item("{'id':'a'}"));
    }

    @Test
    void aDeleteWithoutAnyKeyIsEnoughOnlyWhereTheKeyIsTheId() {
        assertThat(PartitionKey.of(List.of("/id")).identityFieldsOfDelete(item("{'id':'a'}")))
                .isEqualTo(item("{'id':'a'}"));
        assertThatThrownBy(() -> FLAT.identityFieldsOfDelete(item("{'id':'a'}")))
                .hasMessageContaining("does not name its item");
    }

    @Test
    void aDeleteThatCannotBeReadIsNeverSentUnderAWrongKey() {
        assertThatThrownBy(() -> NESTED.identityFieldsOfDelete(item("{'id':'a','partitionKey':{'town':'Oslo'}}")))
                .hasMessageContaining("cosmos.delete.when")
                .hasMessageNotContaining("Oslo");
    }
}
