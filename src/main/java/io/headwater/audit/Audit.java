package io.headwater.audit;

import io.headwater.command.ConfigFiles;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ReconcileConfig;
import io.headwater.config.Start;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.record.RecordFactory;
import io.headwater.replay.KafkaTopicClient;
import io.headwater.replay.TopicClient;
import io.headwater.replay.TopicIndex;
import io.headwater.runtime.schedule.Retry;
import io.headwater.spi.Database;
import io.headwater.spi.Meters;
import io.headwater.spi.Split;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Reads the database, then the topics, then the database's feed from before the audit began. A row that this feed names
 * was written meanwhile, so a difference in it does not count.
 */
record Audit(AuditOptions options, AuditedConnector audited, Progress progress) {
    private static final Duration RETRY_TIMEOUT = Duration.ofSeconds(30);

    /** Lists the differences and sums up. Returns whether there was none. */
    boolean run(PrintStream report) throws IOException, InterruptedException {
        HeadwaterConfig settings = audited.settings();
        Retry retry = new Retry("audit", audited.type(), RETRY_TIMEOUT);
        RecordDecoder decoder = new RecordDecoder(audited);
        try (TopicClient kafka = connectToKafka();
                TopicIndex index = new TopicIndex();
                ScannedRows rows = new ScannedRows(decoder, index.seed());
                Database database = retry.call(() -> audited.type().connect(settings, Meters.NONE))) {
            List<Table> tables = retry.call(database::tables).stream()
                    .filter(table -> !audited.records().outbox().has(table))
                    .toList();
            Map<String, Map<String, ?>> schemas = new HashMap<>();
            RecordFactory records = new RecordFactory(settings, settings.dialect(), schemas::get);
            Set<String> topics = tables.stream().map(records::topic).collect(Collectors.toSet());
            noteLimits(topics, records.statusTopic(), kafka);
            ConnectorOffsets stored = ConnectorOffsets.read(topics, audited, options, kafka);
            schemas.putAll(stored.schemas());
            stored.ruleHistory().formerNames().forEach(audited.records().filters()::inherit);
            List<SplitScan> scans =
                    scan(tables, new SplitScan.ScanContext(database, settings, records, retry, rows, progress));
            ReplayedTopics replayed = new ReplayedTopics(topics, kafka, index, decoder, progress);
            // A difference may be only lag, so the comparison is repeated for as long as the differences get fewer.
            for (long before = Long.MAX_VALUE; ; ) {
                replayed.readOn();
                for (SplitScan scan : scans) {
                    scan.catchUp();
                }
                progress.say("Comparing.");
                Comparison comparison = new Comparison(rows, replayed, index, line -> {});
                long differences = comparison.differences();
                if (differences == 0 || differences >= before) {
                    Comparison listed =
                            differences == 0 ? comparison : new Comparison(rows, replayed, index, report::println);
                    report.println(listed.summary());
                    return listed.differences() == 0;
                }
                before = differences;
                progress.say(differences + " keys differ. Waiting "
                        + options.maxLag().toSeconds() + " s for the connector to catch up.");
                Thread.sleep(options.maxLag().toMillis());
            }
        }
    }

    private TopicClient connectToKafka() throws IOException {
        ReconcileConfig config = new ReconcileConfig(audited.settings());
        if (!config.readsTopics()) {
            throw SourceException.fatal("Give --bootstrap-server, since the config has no "
                    + ReconcileConfig.BOOTSTRAP_SERVERS + ".\n" + AuditOptions.USAGE);
        }
        Map<String, Object> connection = new HashMap<>(config.kafkaConnection());
        if (options.client() != null) {
            Map<String, String> client = ConfigFiles.properties(options.client());
            client.remove("bootstrap.servers");
            connection.putAll(client);
        }
        String brokers = options.brokers() == null ? "the kafka.* settings" : "--bootstrap-server";
        return new KafkaTopicClient(connection, brokers + " and --command-config");
    }

    /** The scans' feeds end with the database's client. */
    private static List<SplitScan> scan(List<Table> tables, SplitScan.ScanContext context) throws InterruptedException {
        Database database = context.database();
        List<SplitScan> scans = new ArrayList<>();
        for (Split split : context.retry().call(database::splits)) {
            SplitScan scan = SplitScan.fromNow(split.id(), context);
            scans.add(scan);
            for (Table table : tables) {
                if (database.owns(split.id(), table)) {
                    scan.scan(table);
                }
            }
        }
        return scans;
    }

    private void noteLimits(Set<String> topics, String statusTopic, TopicClient kafka) {
        if (topics.isEmpty()) {
            throw SourceException.fatal("The config's settings match no table. Check its include and exclude lists.");
        }
        if (!(audited.settings().start() instanceof Start.Snapshot)) {
            progress.say(
                    "The config takes no snapshot, so rows that were last written before its start will be missing.");
        }
        String prefix = audited.records().topicPrefix() + ".";
        List<String> others = kafka.topics().stream()
                .filter(topic -> topic.startsWith(prefix) && !topics.contains(topic) && !topic.equals(statusTopic))
                .toList();
        kafka.writtenTopics(others).stream()
                .sorted()
                .forEach(topic -> progress.say("Not compared, since no captured table has it: " + topic));
    }
}
