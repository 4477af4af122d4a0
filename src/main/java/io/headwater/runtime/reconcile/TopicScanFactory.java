package io.headwater.runtime.reconcile;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ReconcileConfig;
import io.headwater.config.Start;
import io.headwater.model.Dialect;
import io.headwater.model.RowKey;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.record.RecordFactory;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.layout.RowHeader;
import io.headwater.replay.TopicClient;
import io.headwater.replay.TopicCursor;
import io.headwater.replay.TopicIndex;
import io.headwater.replay.WrittenRecords;
import io.headwater.runtime.StaleRowPolicy;
import io.headwater.runtime.reconcile.recognize.KeyDecoder;
import io.headwater.runtime.reconcile.recognize.PeerKeys;
import io.headwater.runtime.reconcile.recognize.RowRecognizer;
import io.headwater.runtime.reconcile.recognize.SourceFinder;
import io.headwater.spi.Database;
import io.headwater.spi.layout.PeerLayout;
import io.headwater.spi.optional.PeerRows;
import io.headwater.spi.optional.SharedTables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Finds the topics that hold some tables' rows, and makes sure that they are the worker's. Runs in the background. */
record TopicScanFactory(HeadwaterConfig settings, Database database, RecordFactory records, TopicRoutes routes) {

    /**
     * @param barrier where the worker has just written a record
     * @param written the tables that are known to have sent rows
     */
    TopicScan open(
            TopicClient client,
            TopicIndex index,
            List<ReconcileTarget> targets,
            RecordMetadata barrier,
            Set<Table> written) {
        requireWorkersCluster(client, barrier);
        Set<Table> tables = targets.stream().map(ReconcileTarget::table).collect(Collectors.toSet());
        Set<String> topics = new TreeSet<>();
        Map<Table, List<List<String>>> likelyFields = new HashMap<>();
        Dialect dialect = settings.dialect();
        for (Table table : tables) {
            topics.addAll(topicsOf(client, table, written.contains(table)));
            likelyFields.put(table, List.of(records.keyFields(table), dialect.keyFields()));
        }
        RecordConfig config = new RecordConfig(settings);
        RowRecognizer recognizer = new RowRecognizer(
                tables,
                RowHeader.writerOf(settings.connectorName()),
                dialect,
                new SourceFinder(dialect.connector(), config.topicPrefix()),
                new KeyDecoder(
                        config.topicTemplate().unnamedParts(), table -> likelyFields.getOrDefault(table, List.of())),
                peerKeys(config, tables),
                new ReconcileConfig(settings).hasTransforms());
        SharedTables shared = database instanceof SharedTables sharing ? sharing : null;
        // Without a snapshot, a comparison would not send a row under its new key, so the old one must stay.
        boolean keepsOldKeys = targets.get(0).isComparison()
                && !(settings.start() instanceof Start.Snapshot)
                && config.peerLayout() == null;
        Predicate<RowKey> kept = key -> keepsOldKeys && !key.fields().equals(records.keyFields(key.table()));
        TopicScan scan = new TopicScan(topics, new TopicCursor(client), index, recognizer, kept, targets, shared);
        scan.extend();
        return scan;
    }

    private @Nullable PeerKeys peerKeys(RecordConfig config, Set<Table> tables) {
        PeerLayout layout = config.peerLayout();
        if (layout == null) {
            return null;
        }
        Map<String, Table> byTopic = new HashMap<>();
        if (!config.mergesTables()) {
            tables.forEach(table -> byTopic.put(records.topic(table), table));
        }
        return new PeerKeys(database instanceof PeerRows rows ? rows : null, byTopic, layout.sendsTombstones());
    }

    private Set<String> topicsOf(TopicClient client, Table table, boolean written) {
        String own = records.topic(table);
        Set<String> routed = routes.of(own);
        if (routed.isEmpty() && routes.hasRouter()) {
            DroppedTableFinder finder = new DroppedTableFinder(settings, database, () -> client);
            routed = routes.ofEarlierRows(table, own, () -> finder.search(client, any -> true, Set.of()));
        }
        if (routed.isEmpty()
                && written
                && routes.hasRouter()
                && !routes.isFiltered(own)
                && client.endOffsets(List.of(own)).isEmpty()) {
            throw SourceException.fatal("The rows of " + table + " are not in " + own + ", and this version has not yet"
                    + " seen where the transforms send them, so it cannot delete the stale ones. Name the topic with"
                    + " topic.template in place of the transform, exclude the table if a transform drops all its rows, or set "
                    + StaleRowPolicy.KEEP + ".");
        }
        return routed.isEmpty() ? Set.of(own) : routed;
    }

    private static void requireWorkersCluster(TopicClient client, RecordMetadata barrier) {
        TopicPartition partition = new TopicPartition(barrier.topic(), barrier.partition());
        if (WrittenRecords.find(client, barrier).isEmpty()) {
            throw SourceException.fatal(ReconcileConfig.BOOTSTRAP_SERVERS + " is not the cluster that the worker writes"
                    + " to: it lacks the record that was just written to " + partition + ". Nothing was deleted. Set it"
                    + " to the worker's bootstrap.servers.");
        }
    }
}
