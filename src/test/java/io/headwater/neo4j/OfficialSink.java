package io.headwater.neo4j;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * What the schema strategy of Neo4j's sink does with compact change events, as its source reads: it finds entities by
 * their keys, writes only what an update changed, and drops a relationship that comes before its nodes.
 */
final class OfficialSink {
    /** Properties by {@code <no>} for a shop, and by {@code <no>-><no>} for a relationship. */
    final Map<String, Map<String, Object>> graph = new TreeMap<>();

    void apply(SourceRecord record) {
        assertThat(record.headers().lastWithName("neo4j.source.cdc.id")).isNotNull();
        Struct value = (Struct) record.value();
        value.validate();
        assertThat(value.getStruct("metadata").getString("connectionType")).isNotNull();
        Struct event = value.getStruct("event");
        Struct before = event.getStruct("state").getStruct("before");
        Struct after = event.getStruct("state").getStruct("after");
        assertThat(event.getString("operation"))
                .isEqualTo(before == null ? "CREATE" : after == null ? "DELETE" : "UPDATE");
        boolean node = event.getString("eventType").equals("NODE");
        List<String> nodes =
                node ? List.of(key(event)) : List.of(key(event.getStruct("start")), key(event.getStruct("end")));
        String name = String.join("->", nodes);
        if (after == null) {
            graph.remove(name);
            assertThat(graph.keySet())
                    .as("relationships of the deleted " + name)
                    .noneMatch(other -> List.of(other.split("->")).contains(name));
        } else if (node || graph.keySet().containsAll(nodes)) {
            Map<String, Object> properties = graph.computeIfAbsent(name, any -> new HashMap<>());
            Struct now = after.getStruct("properties");
            now.schema().fields().stream()
                    .filter(field -> before == null
                            || !Objects.equals(
                                    now.get(field),
                                    before.getStruct("properties").get(field.name())))
                    .forEach(field -> properties.compute(field.name(), (same, old) -> now.get(field)));
        }
    }

    private static String key(Struct node) {
        return node.getStruct("keys").<Struct>getArray("Shop").get(0).get("no").toString();
    }
}
