package io.headwater.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.rig.Broker;
import io.headwater.rig.Message;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** Follows a connector's status topic, and notes its worker's CPU time as each record arrives. */
final class StatusWatch implements AutoCloseable {
    private record Seen(JsonNode status, long cpuNanos) {}

    private final TopicReader topic;
    private final Worker worker;
    private final Deque<Seen> seen = new ArrayDeque<>();
    private Seen last;

    StatusWatch(Broker broker, String prefix, Worker worker) {
        this.topic = broker.read(prefix + ".status");
        this.worker = worker;
    }

    double microsBetween(String first, String second) {
        long from = await(first);
        return (await(second) - from) / 1e3;
    }

    /** Returns the worker's CPU time at the next record of this kind. */
    long await(String kind) {
        Wait.forThis(kind).pollInterval(Duration.ofMillis(20)).until(() -> hasCome(kind));
        return last.cpuNanos;
    }

    /** Passes over the records that have arrived, up to the first of this kind. */
    boolean hasCome(String kind) {
        topic.drain(this::note);
        while (!seen.isEmpty()) {
            last = seen.remove();
            if (last.status.path("kind").asText().equals(kind)) {
                return true;
            }
        }
        return false;
    }

    /** The repairs that the last record reported. */
    long repairs() {
        return last.status.path("rows_done").asLong();
    }

    void requireNoRepairs() {
        if (repairs() != 0) {
            throw new IllegalStateException("The comparison found differences: " + last.status);
        }
    }

    private void note(Message message) {
        seen.add(new Seen(message.json(), Cpu.nanos(worker.program().handle())));
    }

    @Override
    public void close() {
        topic.close();
    }
}
