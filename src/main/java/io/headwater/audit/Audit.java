package io.headwater.audit;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.Start;
import io.headwater.model.Table;
import io.headwater.record.RecordFactory;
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
import org.apache.kafka.common.TopicPartition;

/**
 * Reads the database, then the topics, then the database's feed from before the audit began. A row that this feed names
 * was written meanwhile, so a difference in it does not count.
 */
record Audit(Options options, AuditedConnector audited, Progress progress) {
    private static final long RUN_BYTES = 32 << 20;
    private static final Duration RETRY_TIMEOUT = Duration.ofSeconds(30);

    /** Lists the differences and sums up. Returns whether there was none. */
    boolean run(PrintStream report) throws IOException, InterruptedException {
        HeadwaterConfig settings = audited.settings();
        Retry retry = new Retry("audit", audited.type(), RETRY_TIMEOUT);
        Truncations truncations = new Truncations();
        try (SortedEntries sorted = new SortedEntries(RUN_BYTES);
                TopicScanner brokers = new TopicScanner(options, progress)) {
            AuditEntryFactory entries = new AuditEntryFactory(audited, truncations, sorted::add);
            try (Database database = retry.call(() -> audited.type().connect(settings, Meters.NONE))) {
                List<Table> tables = retry.call(database::tables);
                Map<String, Map<String, ?>> schemas = new HashMap<>();
                RecordFactory records = new RecordFactory(settings, settings.dialect(), schemas::get);
                Set<String> topics = tables.stream().map(records::topic).collect(Collectors.toSet());
                noteLimits(topics, records.statusTopic(), brokers);
                ConnectorOffsets stored = ConnectorOffsets.read(topics, audited, options, brokers);
                schemas.putAll(stored.schemas());
                stored.ruleHistory().formerNames().forEach(audited.records().filters()::inherit);
                List<SplitScan> scans =
                        scan(tables, new SplitScan.ScanContext(database, settings, records, retry, entries, progress));

                // A difference may be only lag, so the comparison is repeated for as long as the differences get fewer.
                for (long before = Long.MAX_VALUE; ; ) {
                    brokers.read(topics::contains, entries::record);
                    for (SplitScan scan : scans) {
                        scan.catchUp();
                    }
                    progress.say("Comparing.");
                    Comparison comparison = new Comparison(sorted, truncations, line -> {});
                    long differences = comparison.differences();
                    if (differences == 0 || differences >= before) {
                        report.println(
                                (differences == 0 ? comparison : new Comparison(sorted, truncations, report::println))
                                        .summary());
                        return differences == 0;
                    }
                    before = differences;
                    progress.say(differences + " keys differ. Waiting "
                            + options.maxLag().toSeconds() + " s for the connector to catch up.");
                    Thread.sleep(options.maxLag().toMillis());
                }
            }
        }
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

    private void noteLimits(Set<String> topics, String statusTopic, TopicScanner brokers) {
        if (topics.isEmpty()) {
            throw new AuditException("The config's settings match no table. Check its include and exclude lists.");
        }
        if (!(audited.settings().start() instanceof Start.Snapshot)) {
            progress.say(
                    "The config takes no snapshot, so rows that were last written before its start will be missing.");
        }
        String prefix = audited.records().topicPrefix() + ".";
        brokers
                .ends(topic -> topic.startsWith(prefix) && !topics.contains(topic) && !topic.equals(statusTopic))
                .keySet()
                .stream()
                .map(TopicPartition::topic)
                .distinct()
                .sorted()
                .forEach(topic -> progress.say("Not compared, since no captured table has it: " + topic));
    }
}
