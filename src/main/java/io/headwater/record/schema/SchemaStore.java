package io.headwater.record.schema;

import static java.util.Objects.requireNonNull;

import io.headwater.model.SourceException;
import io.headwater.model.value.Value;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds a topic's schema, which background threads load or infer and the poll thread uses. Once it is set, only the
 * poll thread touches it, so a later sample (of a second table, or of one that was empty at first) is queued.
 */
public final class SchemaStore {
    private sealed interface State {}

    private record Open(TopicSchema schema) implements State {}

    /** An idle table's schema, in its stored form, which takes far less memory. */
    private record Evicted(Map<String, ?> offset) implements State {}

    private final String topic;
    private final SchemaRules rules;
    private final AtomicReference<@Nullable State> state = new AtomicReference<>();
    private final Queue<List<Value>> laterSamples = new ConcurrentLinkedQueue<>();
    private volatile boolean lookedUp;
    private boolean wasStored;
    /** The schema as it was last loaded or announced, which is all that any row has used. */
    private volatile @Nullable Map<String, ?> inUse;

    public SchemaStore(String topic, SchemaRules rules) {
        this.topic = topic;
        this.rules = rules;
    }

    public String namespace() {
        return rules.namespace();
    }

    /** Returns false if there were no rows to infer from. Blocks; the poll thread never takes this lock. */
    public synchronized boolean prepare(
            Function<String, @Nullable Map<String, ?>> stored, Supplier<List<Value>> sample) {
        if (!lookedUp) {
            Map<String, ?> offset = stored.apply(topic);
            if (offset != null) {
                state.set(new Open(load(offset)));
                wasStored = true;
                inUse = offset;
            }
            lookedUp = true;
        }
        if (wasStored || (rules.frozen() && state.get() != null)) {
            return true;
        }
        List<Value> rows = sample.get();
        if (rows.isEmpty() && !rules.frozen()) {
            return false;
        }
        if (state.get() != null || !state.compareAndSet(null, new Open(TopicSchema.sampled(rules, rows)))) {
            laterSamples.add(rows);
        }
        return true;
    }

    /** On the poll thread, after a call of {@link #prepare}. */
    public TopicSchema schema() {
        if (state.get() == null) {
            if (!lookedUp) {
                throw new IllegalStateException("A new schema would replace the stored one of " + topic);
            }
            state.compareAndSet(null, new Open(TopicSchema.sampled(rules, List.of())));
        }
        if (state.get() instanceof Evicted evicted) {
            state.set(new Open(load(evicted.offset)));
        }
        TopicSchema current = ((Open) requireNonNull(state.get())).schema;
        while (!laterSamples.isEmpty()) {
            current.infer(laterSamples.remove());
        }
        return current;
    }

    /** On the poll thread. */
    public TopicSchema.@Nullable SchemaChange takeSchemaChange() {
        TopicSchema.SchemaChange schemaChange = state.get() == null ? null : schema().takeSchemaChange();
        if (schemaChange != null) {
            inUse = schemaChange.offset();
        }
        return schemaChange;
    }

    public boolean isLookedUp() {
        return lookedUp;
    }

    /** Null if no row can have used this schema yet. */
    public @Nullable Map<String, ?> inUse() {
        return inUse;
    }

    /** On the poll thread. */
    public void evict() {
        if (state.get() instanceof Open open) {
            open.schema.announced().ifPresent(offset -> state.set(new Evicted(offset)));
        }
    }

    private TopicSchema load(Map<String, ?> offset) {
        try {
            return TopicSchema.stored(rules, offset);
        } catch (IllegalArgumentException e) {
            throw SourceException.fatal("The stored schema of topic " + topic + " cannot be read: " + e.getMessage()
                    + ". Run the version that wrote it. Or stop the connector and set the offset of the partition "
                    + "{\"schema\":\"" + topic
                    + "\"} to null; the schema inferred then may not match the topic's records.");
        }
    }
}
