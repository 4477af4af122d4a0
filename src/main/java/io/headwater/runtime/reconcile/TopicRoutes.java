package io.headwater.runtime.reconcile;

import io.headwater.config.ReconcileConfig;
import io.headwater.model.Table;
import io.headwater.model.value.Hash;
import io.headwater.offset.StoredOffsets;
import io.headwater.record.Status;
import io.headwater.runtime.emit.RecordEmitter;
import io.headwater.runtime.schedule.BackgroundExecutor;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where a topic's rows really go, since a transform can send them to other topics. The worker tells that for each
 * record. It is stored among the offsets, because a table can be dropped before its first row after a restart.
 */
public final class TopicRoutes {
    private static final String TOPICS = "topics";
    private static final String TRANSFORMS = "transforms";

    private final StoredOffsets offsets;
    private final boolean hasTransforms;
    private final Routers routers;

    /** Stands for the transforms' settings. Routes that were stored under others are used only for want of new ones. */
    private final long transformsHash;

    private final Map<String, Set<String>> seen = new ConcurrentHashMap<>();
    private final Set<String> filtered = ConcurrentHashMap.newKeySet();
    private final Queue<String> toStore = new ConcurrentLinkedQueue<>();
    private @Nullable Map<Table, Set<String>> searched;

    public TopicRoutes(ReconcileConfig config, StoredOffsets offsets) {
        this.offsets = offsets;
        this.hasTransforms = config.hasTransforms();
        this.routers = new Routers(config);
        this.transformsHash = (int) Hash.add(0, config.transformSettings().toString());
    }

    /** Called from the worker's threads, for each row that was written. */
    public void written(String topic, String realTopic) {
        if (!hasTransforms) {
            return;
        }
        Set<String> real = seen.computeIfAbsent(topic, absent -> ConcurrentHashMap.newKeySet());
        // Behind an unknown transform, it saves a search to know that the topic is kept.
        if (real.add(realTopic) && (routers.areOpaque() || !real.equals(Set.of(topic)))) {
            toStore.add(topic);
        }
    }

    /** Called from the worker's threads, for each row that a transform dropped. */
    public void dropped(String topic) {
        filtered.add(topic);
    }

    /** Whether this topic may rightly not exist, though its table has sent rows. */
    boolean isFiltered(String topic) {
        return filtered.contains(topic);
    }

    /** On the poll thread. */
    public void storeNew(BackgroundExecutor background, RecordEmitter emitter) {
        while (!toStore.isEmpty()) {
            String topic = toStore.remove();
            background.run(() -> of(topic), real -> {
                String message = "Transforms send the rows of " + topic + " to " + real + ".";
                emitter.store(
                        new Status("route", topic, null, message, null, null),
                        Map.of(StoredOffsets.ROUTE, topic),
                        Map.of(TOPICS, String.join(",", real), TRANSFORMS, transformsHash));
            });
        }
    }

    /** The topics that this topic's rows are known to go to, if transforms may send them elsewhere. Blocks. */
    Set<String> of(String topic) {
        Set<String> real = new TreeSet<>(seen.getOrDefault(topic, Set.of()));
        Map<String, String> partition = Map.of(StoredOffsets.ROUTE, topic);
        Map<String, Object> stored =
                hasTransforms ? offsets.read(List.of(partition)).get(partition) : null;
        if (stored != null
                && stored.get(TOPICS) instanceof String topics
                && (real.isEmpty() || Long.valueOf(transformsHash).equals(stored.get(TRANSFORMS)))) {
            real.addAll(List.of(topics.split(",")));
        }
        return real.isEmpty() && routers.exist() && !routers.areOpaque() ? Set.of(routers.route(topic)) : real;
    }

    /** One of the topics that this topic's rows go to. Blocks, but not once a row has been written. */
    String present(String topic) {
        Set<String> real = seen.getOrDefault(topic, Set.of());
        return (real.isEmpty() ? of(topic) : real).stream().findFirst().orElse(topic);
    }

    /** Where a table's rows lie that went before any route was stored. One search serves all tables. Blocks. */
    synchronized Set<String> ofEarlierRows(Table table, String topic, Supplier<Map<Table, Set<String>>> search) {
        if (searched == null) {
            searched = search.get();
        }
        return routers.withoutCopies(topic, searched.getOrDefault(table, Set.of()));
    }

    boolean hasRouter() {
        return routers.exist();
    }
}
