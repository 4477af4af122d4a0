package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.Message;
import io.headwater.rig.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Replaces documents at random until it is closed, each time with a new version, so that every change can be counted. */
final class Churn implements AutoCloseable {
    private final Map<String, List<Integer>> written = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> writer;
    private final AtomicInteger version = new AtomicInteger();
    private volatile boolean stopping;

    Churn(Capture capture, List<String> collections, int rows) {
        Random random = new Random(1);
        collections.forEach(collection -> written.put(collection, new ArrayList<>()));
        writer = CompletableFuture.runAsync(() -> {
            while (!stopping) {
                String collection = collections.get(random.nextInt(collections.size()));
                int next = version.incrementAndGet();
                capture.collection(collection)
                        .replaceOne(bson("{_id: " + random.nextInt(rows) + "}"), bson("{version: " + next + "}"));
                written.get(collection).add(next);
                Wait.sleep(Duration.ofMillis(20));
            }
        });
    }

    void awaitMore(int writes) {
        int target = version.get() + writes;
        Wait.forThis("more writes").until(() -> writer.isDone() || version.get() >= target);
    }

    /** Stops writing. Each write must then be in its topic once and in order, and no row may have been snapshotted twice. */
    void assertEachChangeCameOnce(Capture capture) {
        assertEachChangeCameOnce(capture, UnaryOperator.identity());
    }

    /** The same, where order holds only for each key. */
    void assertEachKeysChangesCameOnce(Capture capture) {
        assertEachChangeCameOnce(capture, Stream::sorted);
    }

    private void assertEachChangeCameOnce(Capture capture, UnaryOperator<Stream<Integer>> ordered) {
        close();
        capture.assertTopicsEqual(written.keySet().toArray(String[]::new));
        written.forEach((collection, versions) -> {
            List<Message> messages = capture.topic(collection).messages();
            assertThat(ordered.apply(messages.stream()
                            .filter(message -> message.op().equals("u"))
                            .map(message -> message.after().path("version").asInt())))
                    .as(collection)
                    .isEqualTo(versions);
            assertThat(messages.stream()
                            .filter(message -> message.op().equals("r"))
                            .map(Message::key))
                    .doesNotHaveDuplicates();
            Map<String, Integer> newest = new HashMap<>();
            for (Message message : messages) {
                int sent = message.after().path("version").asInt();
                assertThat(sent)
                        .as("a version of %s", message.key())
                        .isGreaterThanOrEqualTo(newest.getOrDefault(message.key(), 0));
                newest.put(message.key(), sent);
            }
        });
    }

    @Override
    public void close() {
        stopping = true;
        writer.join();
    }
}
