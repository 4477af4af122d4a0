package io.headwater.soak;

import io.headwater.audit.AuditProcess;
import io.headwater.rig.Broker;
import io.headwater.rig.Connector;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.awaitility.core.ConditionTimeoutException;

/** One connector on one worker, and the tally of its topic. */
final class Lane implements AutoCloseable {
    /**
     * @param failures why a task had to be restarted by hand
     * @param examples the first few records or changes behind the counts
     */
    record Result(
            String name,
            boolean exactlyOnce,
            int changes,
            int lost,
            long repeated,
            long reordered,
            List<String> failures,
            AuditProcess audit,
            List<String> examples) {
        /** The worker may fail a task when its broker dies under a transaction. The connector never has a reason to. */
        boolean keepsPromises() {
            return lost == 0
                    && audit.status() == 0
                    && (!exactlyOnce || repeated + reordered == 0)
                    && failures.stream().noneMatch(trace -> trace.contains("io.headwater"));
        }

        String line() {
            return "%-21s %8d %5d %9d %13d %9d  %s"
                    .formatted(name, changes, lost, repeated, reordered, failures.size(), audit.outcome());
        }
    }

    static final String HEADINGS = "%-21s %8s %5s %9s %13s %9s  %s"
            .formatted("connector", "records", "lost", "repeated", "out of order", "restarts", "audit");
    private static final int SNAPSHOT_RATE = 5;

    final Connector connector;
    private final boolean exactlyOnce;
    private final Broker broker;
    private final Writer writer;
    private final Map<String, String> config;
    private final TopicReader topic;
    private final Tally tally = new Tally();
    private final List<String> failures = new ArrayList<>();

    Lane(Broker broker, Worker worker, boolean exactlyOnce, Subject subject, Writer writer) {
        String name = subject.name() + (exactlyOnce ? "-exactly-once" : "-at-least-once");
        this.exactlyOnce = exactlyOnce;
        this.broker = broker;
        this.writer = writer;
        config = new HashMap<>(subject.config());
        config.putAll(Map.of(
                "topic.prefix",
                name,
                "topic.creation.default.partitions",
                "3",
                "topic.creation.default.replication.factor",
                "1"));
        config.put("kafka.bootstrap.servers", broker.bootstrapServers());
        // A slow snapshot is still under way during the first faults.
        Map<String, String> slow = new HashMap<>(config);
        slow.put("snapshot.max.rows.per.second", Integer.toString(SNAPSHOT_RATE));
        connector = worker.createStopped(name, slow);
        topic = broker.read(Pattern.compile(name + "\\..*\\.rows"));
    }

    /** Waits for the first row, which shows that the start is stored: every later write is owed to the topic. */
    void start() {
        connector.resume();
        await("its first row", () -> !tally.isEmpty());
    }

    void awaitVersionAfter(long version) {
        await("a new change", () -> writer.version() > version && tally.newest() > version);
    }

    /** Once the writer has stopped. */
    Result finish() {
        try {
            await("every change", () -> lost().isEmpty());
        } catch (ConditionTimeoutException e) {
            // What has not come by now is counted as lost.
        }
        AuditProcess audit = AuditProcess.run(broker, config);
        topic.drain(tally::add);
        List<String> examples = new ArrayList<>(tally.examples());
        lost().stream().limit(5).forEach(step -> examples.add("lost: " + step));
        audit.report().stream().limit(5).forEach(examples::add);
        return new Result(
                connector.name(),
                exactlyOnce,
                writer.ledger().size(),
                lost().size(),
                tally.repeated(),
                tally.reordered(),
                failures,
                audit,
                examples);
    }

    private List<Step> lost() {
        return tally.lost(writer.ledger(), writer.loaded());
    }

    private void await(String what, BooleanSupplier condition) {
        Wait.forThis(connector.name() + " to send " + what)
                .pollInterval(Duration.ofMillis(400))
                .until(() -> {
                    topic.drain(tally::add);
                    if (condition.getAsBoolean()) {
                        return true;
                    }
                    connector.status().failure().ifPresent(this::restart);
                    return false;
                });
    }

    private void restart(String trace) {
        failures.add(trace);
        System.out.println(connector.name() + " failed, and is restarted: "
                + trace.lines().filter(line -> !line.startsWith("\t")).toList());
        connector.restart();
        Wait.forThis("the restart").until(() -> connector.status().failure().isEmpty());
    }

    @Override
    public void close() {
        topic.close();
    }
}
