package io.headwater.events;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.cosmos.TestAccount;
import io.headwater.cosmos.TestDatabase;
import io.headwater.cosmos.gateway.Container;
import io.headwater.cosmos.gateway.Write;
import io.headwater.rig.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** On the stand-in, with two partitions and so two splits in the task. */
class CosmosEventsIT extends Events {
    private final TestDatabase database = keep(TestAccount.standIn().newDatabase());
    private final Container container = database.container("rows", 2, "/shelf").standIn();

    @Override
    Map<String, String> config() {
        return database.config("cosmos.feed=all-versions", "poll.interval=100ms");
    }

    @Override
    String database() {
        return database.name();
    }

    @Override
    void commit(List<Map<String, Object>> inserts, List<String> thenDeleted) {
        container.transact(Stream.concat(
                        inserts.stream().map(row -> Write.upsert(item(row))),
                        thenDeleted.stream().map(name -> Write.delete(item(Map.of("name", name)))))
                .toList());
    }

    @Override
    void update(String name) {
        container.upsert(item(Map.of("name", name, "payload", "changed")));
    }

    @Override
    boolean spansTables() {
        return false;
    }

    @Test
    void onTheLatestVersionFeedBothAreRefused() {
        assertThat(refusals("cosmos.feed", "latest", "record.transactions", "true", "outbox.tables", "rows"))
                .containsOnlyKeys("record.transactions", "outbox.tables");
    }

    private static ObjectNode item(Map<String, Object> row) {
        ObjectNode item = Json.MAPPER.valueToTree(row);
        return item.put("id", (String) row.get("name")).put("shelf", "one");
    }
}
