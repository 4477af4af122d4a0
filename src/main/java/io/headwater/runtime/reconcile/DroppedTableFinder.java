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
import io.headwater.runtime.reconcile.recognize.SourceFinder;
import io.headwater.spi.Database;
import io.headwater.spi.optional.DroppableTables;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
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

    /** A topic that begins with this many values of no Headwater connector only happens to fit the template. */
    private static final int STRANGE_RECORDS = 1000;

    private final HeadwaterConfig settings;
    private final RecordConfig records;
    private final TopicTemplate template;
    private final Database database;
    private final Supplier<TopicClient> clients;

    public DroppedTableFinder(HeadwaterConfig settings, Database database, Supplier<TopicClient> clients) {
        this.settings = settings;
        this.records = new RecordConfig(settings);
        this.template = records.topicTemplate();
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
        Predicate<Table> missing = wanted.and(table -> !listed.contains(table));
        try (TopicClient client = clients.get()) {
            Set<String> topics = new TreeSet<>(client.topics());
            topics.removeIf(template.names(records.topicPrefix()).negate());
            topics.remove(records.topicPrefix() + ".status");
            if (!records.mergesTables()) {
                listed.forEach(table -> topics.remove(topic(table)));
            }
            return topics.stream()
                    .flatMap(topic -> tablesIn(client, topic, missing).stream())
                    .filter(this::isGone)
                    .filter(table -> settings.onDrop() != HeadwaterConfig.OnDrop.FAIL || hasRows(client, table))
                    .toList();
        }
    }

    private Set<Table> tablesIn(TopicClient client, String topic, Predicate<Table> missing) {
        Search search = new Search(topic, missing);
        try {
            client.readAll(List.of(topic), search::goesOn);
        } catch (SourceException e) {
            if (e.kind() != SourceException.Kind.FATAL) {
                throw e;
            }
            LOG.warn("{}: {} is not searched for dropped tables. {}", settings.connectorName(), topic, e.getMessage());
        }
        return search.found;
    }

    private final class Search {
        final Set<Table> found = new LinkedHashSet<>();
        private final Set<SourceFinder.Source> seen = new HashSet<>();
        private final String topic;
        private final Predicate<Table> missing;
        private int strangeRecords;
        private boolean ended;

        Search(String topic, Predicate<Table> missing) {
            this.topic = topic;
            this.missing = missing;
        }

        boolean goesOn(ConsumerRecord<byte[], byte[]> record) {
            SourceFinder.Source source = sourceOf(record);
            if (source == null) {
                ended |= seen.isEmpty() && record.value() != null && ++strangeRecords >= STRANGE_RECORDS;
            } else if (seen.add(source) && topic(source.table()).equals(topic)) {
                boolean isMissing = missing.test(source.table());
                if (isMissing && source.isOwn()) {
                    found.add(source.table());
                }
                // Unless tables are merged, the topic has no other.
                ended |= !records.mergesTables() && (!isMissing || source.isOwn());
            }
            return !ended;
        }
    }

    /** A drop whose rows were deleted long ago is no reason to stop. */
    private boolean hasRows(TopicClient client, Table table) {
        SourceFinder.Source own = new SourceFinder.Source(table, true);
        try (TopicIndex index = new TopicIndex()) {
            client.readAll(List.of(topic(table)), record -> {
                if (own.equals(sourceOf(record))) {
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
