package io.headwater.runtime.reconcile;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ReconcileConfig;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.record.RecordFactory;
import io.headwater.replay.TopicClient;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Lets {@code on.drop=truncate} send its record only to a topic of one partition. On several, that record overtakes or
 * trails the rows of the other partitions, and a sink loses or keeps the wrong ones.
 */
public record TruncateCheck(
        HeadwaterConfig settings, RecordFactory records, TopicRoutes routes, Supplier<TopicClient> clients) {

    /** Throws unless the table's topic is known to have one partition. Blocks. */
    public void require(Table table) {
        if (!new ReconcileConfig(settings).readsTopics()) {
            throw refusal(
                    table,
                    "Without " + ReconcileConfig.BOOTSTRAP_SERVERS + " the connector cannot count them. Set that, or"
                            + " on.drop=announce,");
        }
        String own = records.topic(table);
        Set<String> routed = routes.of(own);
        try (TopicClient client = clients.get()) {
            for (String topic : routed.isEmpty() ? Set.of(own) : routed) {
                int partitions = client.endOffsets(List.of(topic)).size();
                // A topic that is yet to be created gets as many partitions as the status topic got.
                if (partitions == 0
                        && !routes.hasRouter()
                        && settings.original("topic.creation.groups").isEmpty()) {
                    partitions = partitionsOfStatusTopic(client);
                }
                if (partitions != 1) {
                    String found = partitions == 0 ? " does not exist yet" : " has " + partitions;
                    throw refusal(table, topic + found + ". Set on.drop=delete");
                }
            }
        }
    }

    private int partitionsOfStatusTopic(TopicClient client) {
        int partitions = client.endOffsets(List.of(records.statusTopic())).size();
        if (partitions == 0) {
            throw SourceException.outage(records.statusTopic() + " does not exist yet. If that lasts, check that "
                    + ReconcileConfig.BOOTSTRAP_SERVERS + " is the cluster that the worker writes to.");
        }
        return partitions;
    }

    private static SourceException refusal(Table table, String causeAndFix) {
        return SourceException.fatal(
                "Table " + table + " was dropped or renamed, and on.drop=truncate would lose rows in"
                        + " sinks if its topic has several partitions. " + causeAndFix + " and restart the task.");
    }
}
