package io.headwater.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.rig.Json;
import io.headwater.rig.Message;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.remote.JMXConnector;
import org.bson.BsonDocument;
import org.bson.Document;

/** Writes while a typed connector is stopped, and then watches the worker's live heap until every row has come whole. */
final class Backlog implements AutoCloseable {
    /** Four times the default {@code queue.max.bytes}, and the producer's own buffer. */
    private static final long MOST_HEAP = (4 * 16 + 32) << 20;

    private static final ObjectMapper MAPPER = new ObjectMapper();
    private static final Pattern ESCAPE = Pattern.compile("_u([0-9a-f]{4})");

    private final Capture capture = new Capture();
    private final Worker worker;
    private final Map<String, String> config;
    /** By collection and id, the hash of each document that has yet to arrive, without its {@code updated}. */
    private final Map<String, Map<String, Integer>> awaited = new HashMap<>();

    private final Map<String, Map<String, Integer>> written = new HashMap<>();
    private int ids;

    Backlog(Worker worker, String... settings) {
        this.worker = worker;
        this.config = typed(capture, settings);
    }

    /** With the worker's own converters. */
    static Map<String, String> typed(Capture capture, String... settings) {
        Map<String, String> config = capture.config(settings);
        config.keySet().removeAll(List.of("record.format", "value.converter"));
        return config;
    }

    void insert(String collection, List<JsonNode> documents) {
        Iterator<JsonNode> each = documents.iterator();
        insert(collection, documents.size(), each::next);
    }

    void insert(String collection, int count, Supplier<? extends JsonNode> documents) {
        List<Document> batch = new ArrayList<>();
        for (int i = 1; i <= count; i++) {
            ObjectNode document = (ObjectNode) documents.get();
            document.putIfAbsent("_id", document.numberNode(ids++));
            for (var hashes : List.of(awaited, written)) {
                hashes.computeIfAbsent(collection, name -> new HashMap<>())
                        .put(document.get("_id").asText(), document.hashCode());
            }
            batch.add(MAPPER.convertValue(document, Document.class));
            if (batch.size() == 100 || i == count) {
                capture.database.getCollection(collection).insertMany(batch);
                batch.clear();
            }
        }
    }

    void updateAll(String collection) {
        capture.collection(collection).updateMany(new BsonDocument(), Capture.bson("{$set: {updated: true}}"));
        awaited.put(collection, new HashMap<>(written.get(collection)));
    }

    void storeSchemas(Map<String, String> fieldsByCollection) {
        fieldsByCollection.forEach((collection, fields) -> capture.connector.alterOffsets(List.of(Map.of(
                "partition", Map.of("schema", capture.name + "." + capture.name + "." + collection),
                "offset", Map.of("version", 1, "fields", fields)))));
    }

    /** For a connector that starts from now: what has been written is not to come. */
    void skip() throws IOException {
        awaited.clear();
        drain();
    }

    /** Runs the connector until it has sent all, and stops it. */
    void drain() throws IOException {
        try (JMXConnector jmx = worker.jmx()) {
            MemoryMXBean memory =
                    ManagementFactory.getPlatformMXBean(jmx.getMBeanServerConnection(), MemoryMXBean.class);
            long idle = liveHeap(memory);
            long most = idle;
            if (capture.connector == null) {
                capture.connector = worker.create(capture.name, config);
            } else {
                capture.connector.resume();
            }
            CompletableFuture<Void> caughtUp = CompletableFuture.runAsync(capture::catchUp);
            while (!caughtUp.isDone()) {
                Wait.sleep(Duration.ofMillis(500));
                most = Math.max(most, liveHeap(memory));
            }
            caughtUp.join();
            System.out.printf("Live heap: %d MB idle, and at most %d MB more%n", idle >> 20, (most - idle) >> 20);
            assertThat(most - idle).isLessThan(MOST_HEAP);
        }
        capture.connector.stop();
        awaited.forEach((collection, hashes) -> {
            capture.topic(collection).drain(message -> tickOff(message, hashes));
            assertThat(hashes)
                    .as("the rows of %s that did not arrive whole", collection)
                    .isEmpty();
        });
    }

    private static long liveHeap(MemoryMXBean memory) {
        memory.gc();
        return memory.getHeapMemoryUsage().getUsed();
    }

    private static void tickOff(Message message, Map<String, Integer> hashes) {
        ObjectNode row = (ObjectNode) rebuilt(message.after());
        if (row.remove("updated") != null || !message.op().equals("u")) {
            hashes.remove(row.get("_id").asText(), row.hashCode());
        }
    }

    /** Needs no schema, since no text of these documents looks like JSON, no name like a sibling's, and none has a null. */
    private static JsonNode rebuilt(JsonNode typed) {
        if (typed.isTextual()) {
            return typed.asText().startsWith("[") || typed.asText().startsWith("{")
                    ? Json.parse(typed.asText())
                    : typed;
        }
        if (typed.isArray()) {
            ArrayNode list = JsonNodeFactory.instance.arrayNode();
            typed.forEach(item -> list.add(rebuilt(item)));
            return list;
        }
        if (!typed.isObject()) {
            return typed;
        }
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        for (Map.Entry<String, JsonNode> field : typed.properties()) {
            if (field.getValue().isNull()) {
                continue;
            }
            if (field.getKey().equals("_rest")) {
                object.setAll((ObjectNode) rebuilt(field.getValue()));
            } else {
                Matcher escapes = ESCAPE.matcher(field.getKey().replaceAll("__.*", ""));
                object.set(
                        escapes.replaceAll(hex -> Character.toString(Integer.parseInt(hex.group(1), 16))),
                        rebuilt(field.getValue()));
            }
        }
        return object;
    }

    @Override
    public void close() {
        if (!worker.program().isAlive()) {
            capture.connector = null;
        }
        capture.close();
    }
}
