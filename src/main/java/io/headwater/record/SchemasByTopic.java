package io.headwater.record;

import io.headwater.record.schema.SchemaRules;
import io.headwater.record.schema.SchemaStore;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The inferred schemas of a task's topics. A schema outlives its tables until the worker has stored it, since a table
 * that is created again must go on from it. Safe on any thread.
 */
final class SchemasByTopic {
    private final Function<String, @Nullable Map<String, ?>> stored;
    private final Map<String, SchemaStore> schemas = new HashMap<>();
    /** The topics whose tables have all been dropped, oldest first. */
    private final Set<String> unused = new LinkedHashSet<>();

    SchemasByTopic(Function<String, @Nullable Map<String, ?>> stored) {
        this.stored = stored;
    }

    synchronized SchemaStore acquire(String topic, SchemaRules rules) {
        unused.remove(topic);
        return schemas.computeIfAbsent(topic, name -> new SchemaStore(name, rules));
    }

    /** On the poll thread, once no table has the topic. */
    synchronized void release(String topic) {
        SchemaStore schema = schemas.get(topic);
        if (schema != null) {
            schema.evict();
            unused.add(topic);
        }
    }

    /** Frees unused schemas, up to the first that is not stored yet. Blocks. */
    void freeStored() {
        String topic = oldestUnused();
        while (topic != null && freeIfEqual(topic, stored.apply(topic))) {
            topic = oldestUnused();
        }
    }

    private synchronized @Nullable String oldestUnused() {
        return unused.stream().findFirst().orElse(null);
    }

    private synchronized boolean freeIfEqual(String topic, @Nullable Map<String, ?> offset) {
        if (!unused.remove(topic)) {
            return true;
        }
        Map<String, ?> inUse = Objects.requireNonNull(schemas.get(topic)).inUse();
        if (inUse == null || inUse.equals(offset)) {
            schemas.remove(topic);
            return true;
        }
        unused.add(topic);
        return false;
    }
}
