package io.headwater.runtime.emit;

import static java.util.Objects.requireNonNull;

import io.headwater.offset.StoredOffsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Holds a topic's rows back until its schema is stored. An at-least-once worker stores offsets on an interval, and a
 * task that crashed before that would infer the new fields again, perhaps as other types than its rows already have.
 */
public final class SchemaBarrier {
    private final OffsetCommitBarrier commitBarrier;
    private final boolean schemasGrow;

    /** By topic whose schema is not stored yet, what to do once it is. */
    private final Map<String, List<Runnable>> closed = new HashMap<>();

    public SchemaBarrier(OffsetCommitBarrier commitBarrier, boolean schemasGrow) {
        this.commitBarrier = commitBarrier;
        this.schemasGrow = schemasGrow;
    }

    void schemaSent(String topic, Map<String, ?> schema) {
        closed.computeIfAbsent(topic, name -> new ArrayList<>());
        // Tasks can share a frozen schema's topic, so another's may be the one that is stored.
        commitBarrier.await(
                Map.of(StoredOffsets.SCHEMA, topic),
                stored -> !schemasGrow || stored.equals(schema),
                () -> requireNonNull(closed.remove(topic)).forEach(Runnable::run));
    }

    boolean holdsAny() {
        return !closed.isEmpty();
    }

    /** Whether this topic's rows must wait. If so, {@code resume} runs when they need not any more. */
    boolean holds(String topic, Runnable resume) {
        List<Runnable> waiting = closed.get(topic);
        if (waiting != null) {
            waiting.add(resume);
        }
        return waiting != null;
    }
}
