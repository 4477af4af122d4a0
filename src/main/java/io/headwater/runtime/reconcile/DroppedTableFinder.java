package io.headwater.runtime.reconcile;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ReconcileConfig;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.config.TopicTemplate;
import io.headwater.record.layout.RowHeader;
import io.headwater.replay.TopicClient;
import io.headwater.replay.TopicIndex;
import io.headwater.runtime.StaleRowPolicy;
import io.headwater.runtime.reconcile.recognize.RowRecognizer;
import io.headwater.runtime.reconcile.recognize.SourceFinder;
import io.headwater.spi.Database;
import io.headwater.spi.optional.DroppableTables;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds tables that were dropped while no feed was watching. The database no longer lists them, so only the
 * connector's topics still know of them. A topic's name does not always tell its table, but its records do. Blocks.
 */
public final class DroppedTableFinder {
    private static final Logger LOG = LoggerFactory.getLogger(DroppedTableFinder.class);

    /** A topic that begins with this many values of no table that belongs there only happens to have a fitting name. */
    private static final int STRANGE_RECORDS = 1000;

    private final HeadwaterConfig settings;
    private final RecordConfig records;
    private final TopicTemplate template;
    private final Routers routers;
    private final Database database;
    private final Supplier<TopicClient> clients;

    public DroppedTableFinder(HeadwaterConfig settings, Database database, Supplier<TopicClient> clients) {
        this.settings = settings;
        this.records = new RecordConfig(settings);
        this.template = records.topicTemplate();
        this.routers = new Routers(new ReconcileConfig(settings));
        this.database = database;
        this.clients = clients;
    }

    public boolean isEnabled() {
        ReconcileConfig config = new ReconcileConfig(settings);
        return database instanceof DroppableTables && config.readsTopics() && !config.keepsStaleRows();
    }

    /** Whether the database says that a captured table is gone, where this finder is enabled. */
    public boolean isGone(Table table) {
        return isEnabled() && ((DroppableTables) database).isGone(table);
    }

    /** Those of the wanted tables that this connector has sent rows of, and that are gone. */
    public List<Table> find(Predicate<Table> wanted) {
        if (!isEnabled()) {
            return List.of();
        }
        Set<Table> listed = new HashSet<>(database.tables());
        try (TopicClient client = clients.get()) {
            Set<String> taken = listed.stream().map(this::topic).collect(Collectors.toSet());
            Predicate<Table> missing = wanted.and(table -> !listed.contains(table));
            refuseNamelessRows(client, missing, taken);
            return search(client, missing, isMerged() ? Set.of() : taken).entrySet().stream()
                    .filter(found -> isGone(found.getKey()))
                    .filter(found -> settings.onDrop() != HeadwaterConfig.OnDrop.FAIL
                            || hasRows(
                                    client,
                                    routers.withoutCopies(topic(found.getKey()), found.getValue()),
                                    record -> new SourceFinder.Source(found.getKey(), true).equals(sourceOf(record))))
                    .map(Map.Entry::getKey)
                    .toList();
        }
    }

    /** The topics in which this connector has rows of the wanted tables. */
    Map<Table, Set<String>> search(TopicClient client, Predicate<Table> wanted, Set<String> skipped) {
        Set<String> topics = new TreeSet<>(client.topics());
        topics.removeIf(
                template.names(records.topicPrefix()).or(routers.names()).negate());
        topics.remove(routers.route(records.topicPrefix() + ".status"));
        topics.removeAll(skipped);
        Map<Table, Set<String>> found = new LinkedHashMap<>();
        for (String topic : topics) {
            for (Table table : tablesIn(client, topic, wanted)) {
                found.computeIfAbsent(table, first -> new TreeSet<>()).add(topic);
            }
        }
        return found;
    }

    /**
     * A row that version 0.2.1 wrote through an unwrapping transform does not show its table or its writer. Only its
     * topic's name tells of the drop, and that is too little to delete it.
     */
    private void refuseNamelessRows(TopicClient client, Predicate<Table> missing, Set<String> taken) {
        if (!routers.mayUnwrap() || settings.onDrop() == HeadwaterConfig.OnDrop.ANNOUNCE) {
            return;
        }
        StaleRowPolicy policy = new StaleRowPolicy(settings);
        Function<String, Optional<Table>> tables = template.tables(records.topicPrefix());
        Set<String> routed = taken.stream().map(routers::route).collect(Collectors.toSet());
        for (String topic : client.topics()) {
            Table table = tables.apply(topic).orElse(null);
            if (table != null
                    && !taken.contains(topic)
                    && !routed.contains(topic)
                    && !topic.endsWith(".status")
                    && missing.test(table)
                    && policy.wantsEquality(table)
                    && isGone(table)
                    && ifReadable(topic, () -> hasRows(client, Set.of(topic), this::isNameless))) {
                throw SourceException.fatal(
                        "Table " + table + " is gone, and " + topic + " still has rows. They have no"
                                + " headwater.row header and no source, as when version 0.2.1 wrote them through a transform, so"
                                + " they cannot be told from another writer's. Delete that topic if they are stale, or exclude"
                                + " the table to keep them. Then restart the connector.");
            }
        }
    }

    private boolean isNameless(ConsumerRecord<byte[], byte[]> record) {
        return !RowRecognizer.isEmpty(record) && sourceOf(record) == null;
    }

    /** Any router may send several tables to one topic. */
    private boolean isMerged() {
        return records.mergesTables() || routers.exist();
    }

    private Set<Table> tablesIn(TopicClient client, String topic, Predicate<Table> missing) {
        Search search = new Search(topic, missing);
        ifReadable(topic, () -> {
            client.readAll(List.of(topic), search::goesOn);
            return true;
        });
        return search.found;
    }

    /** False for a topic that the user may see but not read. */
    private boolean ifReadable(String topic, BooleanSupplier read) {
        try {
            return read.getAsBoolean();
        } catch (SourceException e) {
            if (e.kind() != SourceException.Kind.FATAL) {
                throw e;
            }
            LOG.warn("{}: {} is not searched for dropped tables. {}", settings.connectorName(), topic, e.getMessage());
            return false;
        }
    }

    private final class Search {
        final Set<Table> found = new LinkedHashSet<>();
        private final Map<SourceFinder.Source, Boolean> belonging = new HashMap<>();
        private final String topic;
        private final Predicate<Table> missing;
        private int strangeRecords;
        private boolean fits;
        private boolean ended;

        Search(String topic, Predicate<Table> missing) {
            this.topic = topic;
            this.missing = missing;
        }

        boolean goesOn(ConsumerRecord<byte[], byte[]> record) {
            SourceFinder.Source source = sourceOf(record);
            if (source == null || !belonging.computeIfAbsent(source, this::note)) {
                ended |= !fits && record.value() != null && ++strangeRecords >= STRANGE_RECORDS;
            }
            return !ended;
        }

        /** Returns whether this connector sends that table's rows here. A former topic, or a mirror, has them too. */
        private boolean note(SourceFinder.Source source) {
            if (!routers.route(topic(source.table())).equals(topic) && !(routers.areOpaque() && source.isOwn())) {
                return false;
            }
            boolean isMissing = missing.test(source.table());
            if (isMissing && source.isOwn()) {
                found.add(source.table());
            }
            // Unless tables are merged, the topic has no other.
            ended |= !isMerged() && (!isMissing || source.isOwn());
            fits = true;
            return true;
        }
    }

    /** A drop whose rows were deleted long ago is no reason to stop. */
    private static boolean hasRows(
            TopicClient client, Set<String> topics, Predicate<ConsumerRecord<byte[], byte[]>> isRow) {
        try (TopicIndex index = new TopicIndex()) {
            client.readAll(topics, record -> {
                if (isRow.test(record)) {
                    index.put(record, 1, 0);
                } else {
                    index.remove(record);
                }
                return true;
            });
            return index.countStale() > 0;
        }
    }

    private SourceFinder.@Nullable Source sourceOf(ConsumerRecord<byte[], byte[]> record) {
        if (record.value() == null) {
            return null;
        }
        RowHeader header = RowHeader.among(record.headers());
        return header == null
                ? new SourceFinder(settings.dialect().connector(), records.topicPrefix()).find(record)
                : new SourceFinder.Source(
                        header.table(), header.writer() == RowHeader.writerOf(settings.connectorName()));
    }

    private String topic(Table table) {
        return template.topic(records.topicPrefix(), table);
    }
}
