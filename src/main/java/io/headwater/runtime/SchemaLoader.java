package io.headwater.runtime;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Change;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.offset.StoredOffsets;
import io.headwater.record.RecordFactory;
import io.headwater.runtime.schedule.Waits;
import io.headwater.spi.SplitSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes sure, on background threads, that a table's schema is loaded or inferred before its rows reach the poll thread.
 */
public final class SchemaLoader {
    private final StoredOffsets offsets;
    private final SchemaJournal journal;
    private final RecordFactory records;

    /** Stored schemas that were read at the start. Each is used once, since it is stale from then on. */
    private final Map<String, Optional<Map<String, Object>>> fetched = new ConcurrentHashMap<>();

    /** A sample is as large as a chunk, and every split may want one at the same moment. */
    private final Semaphore sampling;

    public SchemaLoader(HeadwaterConfig settings, StoredOffsets offsets, SchemaJournal journal) {
        this.journal = journal;
        this.sampling = new Semaphore(settings.snapshotThreads(), true);
        this.offsets = offsets;
        this.records = new RecordFactory(settings, settings.dialect(), this::stored);
    }

    public RecordFactory records() {
        return records;
    }

    /** Checks that the tables' topics do not collide, and reads all their stored schemas in one request. */
    public void expect(List<Table> tables) {
        tables.forEach(records::claim);
        // A frozen schema can be stored by another task later on, so it is read when it is needed.
        if (records.typed()) {
            journal.readBack(records.statusTopic(), offsets);
            List<String> topics = tables.stream()
                    .map(records::topic)
                    .filter(topic -> journal.unstored(topic) == null)
                    .toList();
            Map<String, Map<String, Object>> found = offsets.schemas(topics);
            topics.stream()
                    .filter(topic -> found.containsKey(topic) || records.schemasGrow())
                    .forEach(topic -> fetched.put(topic, Optional.ofNullable(found.get(topic))));
        }
    }

    /**
     * Loads or infers a table's schema. The rows at hand join the sample, since they may be all that the table ever
     * had.
     */
    public void prepare(SplitSource source, Table table, Supplier<Stream<Change>> atHand) {
        if (records.isPrepared(table)) {
            return;
        }
        try {
            sampling.acquire();
        } catch (InterruptedException e) {
            throw Waits.interrupted();
        }
        try {
            records.prepare(table, rows -> sample(source, table, rows, atHand.get()));
        } finally {
            sampling.release();
        }
    }

    private static List<Value> sample(SplitSource source, Table table, int rows, Stream<Change> atHand) {
        List<Value> sample = new ArrayList<>(source.sample(table, rows));
        atHand.filter(change -> change.table().equals(table))
                .map(change -> change.after() != null ? change.after() : change.before())
                .filter(Objects::nonNull)
                .limit(Math.max(0, rows - sample.size()))
                .forEach(sample::add);
        return sample;
    }

    private @Nullable Map<String, ?> stored(String topic) {
        Map<String, ?> readBack = journal.unstored(topic);
        if (readBack != null) {
            return readBack;
        }
        Optional<Map<String, Object>> known = fetched.remove(topic);
        Map<String, ?> stored = known != null
                ? known.orElse(null)
                : offsets.schemas(List.of(topic)).get(topic);
        if (stored != null) {
            journal.foundInOffsets(topic);
        }
        return stored;
    }
}
