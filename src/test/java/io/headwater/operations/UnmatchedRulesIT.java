package io.headwater.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.Connector;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UnmatchedRulesIT {
    @ParameterizedTest
    @EnumSource
    void aMistypedFieldIsNamedOnceItsTableHasRows(Source source) {
        String name = Stack.name("unmatched");
        try (Source.Rigged rigged = source.open();
                TopicReader status = Stack.broker().read(name + ".status");
                Connector connector = Stack.exactlyOnce()
                        .create(
                                name,
                                rigged.config(
                                        name, "fields.exclude=version,verison", "fields.mask=typo:name:constant"))) {
            connector.await(
                    "the table's warning", () -> status.messages().toString().contains("typo:name matches no"));
            assertThat(status.messages().toString()).doesNotContain("verison");

            rigged.insert(0, 3, "text");
            connector.await(
                    "the field's warning", () -> status.messages().toString().contains("verison matches no"));
            assertThat(status.messages().toString()).doesNotContain("=version");
        }
    }
}
