package io.headwater.cosmos;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.Change;
import io.headwater.model.Table;
import io.headwater.model.value.JsonText;
import io.headwater.spi.Batch;
import io.headwater.spi.Chunk;
import io.headwater.spi.Database;
import io.headwater.spi.Event;
import io.headwater.spi.Feed;
import io.headwater.spi.SplitSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The container "items" as the engine sees it, for tests that stop and resume at exact records. */
final class OpenSource implements AutoCloseable {
    static final int BYTES = 1 << 20;

    final Map<String, Double> meters = new ConcurrentHashMap<>();
    final Table table;
    final SplitSource split;
    private final HeadwaterConfig settings;
    final Database database;

    OpenSource(Map<String, String> config) {
        this(new CosmosType(), config);
    }

    OpenSource(CosmosType type, Map<String, String> config) {
        settings = settings(type, config);
        database = type.connect(settings, (name, description) -> amount -> meters.merge(name, amount, Double::sum));
        table = new Table(config.get("cosmos.database"), "items");
        split = database.open(table.database() + "/items");
    }

    static HeadwaterConfig settings(CosmosType type, Map<String, String> config) {
        Map<String, String> whole = new HashMap<>(config);
        whole.put("topic.prefix", "test");
        // Only the engine connects to it, and these tests run none.
        whole.putIfAbsent("kafka.bootstrap.servers", "127.0.0.1:1");
        return ConnectorConfigs.parse(type, whole);
    }

    record Read(List<Event> events, String end) {
        List<Change> changes() {
            return events.stream()
                    .flatMap(event -> ((Event.Write) event).changes().stream())
                    .toList();
        }

        List<String> ids() {
            return changes().stream().map(OpenSource::id).toList();
        }
    }

    static String id(Change change) {
        return change.identity().parts().get(1);
    }

    static String json(Change change) {
        return JsonText.of(change.after());
    }

    String start() {
        return split.start(settings.start()).text();
    }

    /** All that follows a position, through a feed of its own. */
    Read drain(String position) {
        List<Event> events = new ArrayList<>();
        try (Feed feed = split.openFeed(position)) {
            Batch batch;
            do {
                batch = feed.poll(BYTES);
                events.addAll(batch.events());
            } while (!batch.pause());
            return new Read(events, batch.end().text());
        }
    }

    /** Checks that a drop and a new table are all that follows a position, and returns the position after them. */
    String drainToSuccessor(String position) {
        Read read = drain(position);
        assertThat(read.events()).hasExactlyElementsOfTypes(Event.Drop.class, Event.Recreate.class);
        return read.end();
    }

    /** All that is left of a snapshot's range. */
    List<Chunk.Row> snapshot(String range, String position) {
        List<Chunk.Row> rows = new ArrayList<>();
        for (String rest = range; rest != null; ) {
            Chunk chunk = split.read(table, rest, position, 7, BYTES);
            rows.addAll(chunk.rows());
            rest = chunk.rest() == null ? null : chunk.rest().text();
        }
        return rows;
    }

    @Override
    public void close() {
        database.close();
    }
}
