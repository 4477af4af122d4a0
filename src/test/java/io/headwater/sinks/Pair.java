package io.headwater.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.promises.Table;
import io.headwater.rig.Connector;
import io.headwater.rig.ConnectorFile;
import io.headwater.rig.Stack;
import io.headwater.rig.Worker;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * A source connector and a sink connector, from their files in {@code config/sinks}, around one table.
 *
 * @param sink null where the topic itself is the destination
 * @param nests whether the database can hold objects, and lists of lists
 * @param reader gives the rows that are now at the destination of a topic
 */
record Pair(
        Table table,
        ConnectorFile source,
        ConnectorFile sink,
        boolean nests,
        Function<String, Collection<JsonNode>> reader) {

    static ConnectorFile file(String name) {
        return ConnectorFile.read(Path.of("config", "sinks", name + ".json"));
    }

    /** Changes in the source's file only where it connects, what it selects, and its names. */
    static Pair of(
            Table table, ConnectorFile source, ConnectorFile sink, Function<String, Collection<JsonNode>> reader) {
        Map<String, String> config = new HashMap<>(source.on(Stack.broker()).config());
        config.keySet().removeIf(setting -> setting.startsWith("neo4j.select."));
        config.putAll(table.config());
        String prefix = Stack.name(config.get("topic.prefix"));
        config.put("topic.prefix", prefix);
        return new Pair(table, new ConnectorFile(prefix, config), sink, !config.containsKey("neo4j.uri"), reader);
    }

    String topic() {
        return table.topic(source.name());
    }

    Connector startSource(Worker worker) {
        return worker.create(source.name(), source.config());
    }

    /** The sink follows this pair's topic alone. */
    List<Connector> startSink(Worker worker) {
        if (sink == null) {
            return List.of();
        }
        Map<String, String> config = new HashMap<>(sink.config());
        String topics = config.remove("topics.regex").replace("mongo\\.", "mongo\\w*\\.");
        assertThat(topic()).matches(topics);
        assertThat(source.name() + ".status").doesNotMatch(topics);
        config.put("topics", topic());
        // After a kill, the group would wait 45 s for the dead consumer.
        config.put("consumer.override.session.timeout.ms", "6000");
        config.put("consumer.override.heartbeat.interval.ms", "500");
        return List.of(worker.create(source.name() + "-sink", config));
    }
}
