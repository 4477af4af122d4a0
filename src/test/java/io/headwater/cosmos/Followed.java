package io.headwater.cosmos;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.rig.Connector;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Worker;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A connector on a worker, with readers of its rows and its status topic. */
final class Followed implements AutoCloseable {
    static final String JSON = "record.format=json";

    final String prefix = Stack.name("cosmos");
    final Connector connector;
    final TopicReader rows;
    final TopicReader status;

    Followed(Worker worker, TestDatabase database, String... settings) {
        Map<String, String> config = database.config(settings);
        config.put("topic.prefix", prefix);
        config.put("topic.creation.default.partitions", "1");
        config.put("topic.creation.default.replication.factor", "1");
        config.putIfAbsent("kafka.bootstrap.servers", Stack.broker().bootstrapServers());
        config.putIfAbsent("discovery.interval", "1s");
        config.putIfAbsent("poll.interval", "200ms");
        if (List.of(settings).contains(JSON)) {
            config.put("value.converter", "org.apache.kafka.connect.converters.ByteArrayConverter");
        }
        connector = worker.create(prefix, config);
        rows = Stack.broker().read(Pattern.compile(Pattern.quote(prefix + "." + database.name()) + "\\..*"));
        status = Stack.broker().read(prefix + ".status");
    }

    List<Message> await(int records) {
        connector.await(records + " records", () -> rows.messages().size() >= records);
        return rows.messages();
    }

    void awaitMore(int records) {
        await(rows.messages().size() + records);
    }

    /** Until its start is stored, a connector owes us no write. */
    Followed awaitStart() {
        connector.await("a stored start", () -> connector.offsets().toString().contains("lsn="));
        return this;
    }

    void awaitStatus(String phrase) {
        connector.await(
                "a notice of " + phrase,
                () -> status.messages().stream()
                        .anyMatch(message -> message.value().contains(phrase)));
    }

    /** The table that each status record of this kind names. */
    List<String> notices(String kind) {
        return status.messages().stream()
                .map(Message::json)
                .filter(notice -> notice.path("kind").asText().equals(kind))
                .map(notice -> notice.path("table").asText())
                .toList();
    }

    /** Compares ids and versions, which both formats spell alike. An item with a ttl counts as deleted. */
    void awaitReplayEquals(TestContainer container) {
        List<String> expected = versions(
                container.items().stream().filter(item -> !item.has("ttl")).toList());
        connector.awaitAsserted(
                "replay to equal the container",
                () -> assertThat(versions(List.copyOf(rows.replay().values()))).isEqualTo(expected));
    }

    @Override
    public void close() {
        rows.close();
        status.close();
        connector.close();
    }

    private static List<String> versions(List<? extends JsonNode> items) {
        return items.stream()
                .map(item ->
                        item.path("id").asText() + " v" + item.path("version").asLong())
                .sorted()
                .toList();
    }
}
