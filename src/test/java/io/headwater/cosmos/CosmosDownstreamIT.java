package io.headwater.cosmos;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.promises.Downstream;
import io.headwater.promises.Table;
import io.headwater.rig.Stack;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class CosmosDownstreamIT extends Downstream {
    @Override
    protected Table newTableWithOldStates() {
        return new PromisedContainer(TestAccount.standIn(), "all-versions").withPreviousImages();
    }

    @Override
    protected String updatesOfPrivateFields() {
        return "whole";
    }

    /** The service promises no old states, so here the setting is refused instead. */
    @Test
    @Override
    protected void aRowWhoseUniqueKeyChangesLeavesItsOldKeyWithADelete() {
        try (Table table = newTableWithOldStates()) {
            Map<String, String> config = new HashMap<>(table.config());
            config.putAll(
                    Map.of("name", "refused", "topic.prefix", "refused", "key.fields", "login", "key.unique", "true"));
            assertThat(Stack.exactlyOnce().validate(config).get("key.unique"))
                    .singleElement()
                    .asString()
                    .contains("old state");
        }
    }
}
