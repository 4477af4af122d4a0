package io.headwater.soak;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.audit.AuditProcess;
import io.headwater.rig.Broker;
import io.headwater.rig.Connector;
import io.headwater.rig.Message;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import io.headwater.soak.Tally.Flaw;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;

/** One connector on one worker, and the tally of its topic. */
final class Lane implements AutoCloseable {
    private static final String COLUMNS = "%-30s %7s %6s %4s %8s %12s %5s %8s %12s";
    static final String HEADINGS = COLUMNS.formatted(
            "connector", "records", "owed", "lost", "repeated", "out of order", "wrong", "failures", "equal audits");

    /** A snapshot takes long enough for the next fault to meet it. */
    private static final String SNAPSHOT_RATE = "25";

    private static final String KEY_FIELDS = "key.fields";
    private static final String FIELDS_EXCLUDE = "fields.exclude";

    final Connector connector;
    final Writer writer;
    private final boolean exactlyOnce;
    private final Map<String, String> config;
    private final TopicReader topics;
    private final Tally tally;
    private final List<String> failures = new ArrayList<>();
    private final List<AuditProcess> audits = new ArrayList<>();

    Lane(Broker broker, Worker worker, boolean exactlyOnce, Writer writer) {
        Subject subject = writer.subject;
        String name = subject.name() + (exactlyOnce ? "-exactly-once" : "-at-least-once");
        this.exactlyOnce = exactlyOnce;
        this.writer = writer;
        config = new HashMap<>(subject.config());
        config.put("name", name);
        config.put("topic.prefix", name);
        config.put("topic.creation.default.partitions", "3");
        config.put("topic.creation.default.replication.factor", "1");
        config.put("kafka.bootstrap.servers", broker.bootstrapServers());
        config.put("on.position.lost", "snapshot");
        config.put("poll.interval", "500ms");
        connector = worker.createStopped(name, connectorConfig());
        tally = new Tally(subject.feed(), writer.ledger());
        // A worker's status topic also shows a failure that the worker has got over by itself.
        topics = broker.read(Pattern.compile(name + "\\.(.*\\.rows|status)|connect-.*-status"));
    }

    /** To the other keys, or back. */
    void changeKeys() {
        toggle(Map.of(KEY_FIELDS, writer.subject.otherKey(), "key.unique", "true"));
    }

    /** Hides the text, or shows it again. */
    void changeFields() {
        toggle(Map.of(FIELDS_EXCLUDE, "text"));
    }

    /** Waits for a change that is made from now on. */
    void awaitProgress() {
        long version = writer.version();
        await("a new change", () -> writer.version() > version && tally.newest() > version);
    }

    /** A position is safe from a kill once it is stored. The first offsets to come may have been on their way before it. */
    void awaitNewPosition() {
        awaitProgress();
        for (int i = 0; i < 2; i++) {
            JsonNode stored = connector.offsets();
            await("its offsets", () -> !connector.offsets().equals(stored));
        }
        tally.endGap(writer.version());
    }

    /** Once the writer has stopped: waits until the topic is right, and no snapshot or repair is left. */
    boolean awaitComplete(List<Row> table) {
        List<Row> expected = visible(table);
        boolean repairs = !writer.ledger().effects().isEmpty();
        try {
            await("every change", () -> tally.isComplete(expected) && (!repairs || connector.isIdle()));
            return true;
        } catch (ConditionTimeoutException e) {
            System.out.println(connector.name() + " has not caught up. Its offsets: " + connector.offsets());
            return false;
        }
    }

    void audit() {
        audits.add(AuditProcess.inThisJvm(config, "--wait", "1s"));
    }

    /** Once the writer has opened its next ledger. */
    void endRound(List<Row> table) {
        topics.drain(this::read);
        tally.endRound(visible(table), writer.ledger());
    }

    /** Examples of the promises that it has broken. */
    List<String> problems() {
        return Stream.of(
                        failures.stream(),
                        Stream.of(Flaw.values())
                                .filter(flaw -> exactlyOnce || flaw != Flaw.REPEATED)
                                .flatMap(flaw -> tally.examples(flaw).stream()),
                        audits.stream()
                                .filter(audit -> audit.status() != 0)
                                .map(audit -> "audit: " + audit.outcome() + " "
                                        + audit.report().stream().limit(5).toList()))
                .flatMap(problems -> problems.map(problem -> connector.name() + " broke a promise. " + problem))
                .toList();
    }

    String line() {
        return COLUMNS.formatted(
                connector.name(),
                tally.records(),
                writer.subject.feed() == Subject.Feed.EVERY_CHANGE ? tally.owed() : "-",
                tally.count(Flaw.LOST),
                tally.count(Flaw.REPEATED),
                tally.count(Flaw.OUT_OF_ORDER),
                tally.count(Flaw.WRONG),
                failures.size(),
                audits.stream().filter(audit -> audit.status() == 0).count() + " of " + audits.size());
    }

    @Override
    public void close() {
        topics.close();
    }

    /** Returns once the new task is at work. */
    private void toggle(Map<String, String> settings) {
        if (!config.keySet().removeAll(settings.keySet())) {
            config.putAll(settings);
        }
        connector.update(connectorConfig());
        await("a snapshot row", tally::hasSnapshotRow);
    }

    /** The limit would hold comparisons and audits up as well. */
    private Map<String, String> connectorConfig() {
        Map<String, String> limited = new HashMap<>(config);
        if (writer.subject.feed() == Subject.Feed.EVERY_CHANGE) {
            limited.put("snapshot.max.rows.per.second", SNAPSHOT_RATE);
        }
        return limited;
    }

    private List<Row> visible(List<Row> table) {
        return config.containsKey(FIELDS_EXCLUDE)
                ? table.stream().map(Row::withoutText).toList()
                : table;
    }

    /** A task that stays failed ends the soak. */
    private void await(String what, BooleanSupplier condition) {
        Wait.forThis(connector.name() + " to send " + what).until(() -> {
            topics.drain(this::read);
            if (!failures.isEmpty()) {
                connector.status().failure().ifPresent(trace -> {
                    throw new IllegalStateException(connector.name() + " has stopped.");
                });
            }
            return condition.getAsBoolean();
        });
    }

    private void read(Message message) {
        if (message.topic().endsWith(".rows")) {
            tally.add(message);
        } else if (message.topic().endsWith(".status")) {
            readConnectorStatus(message.json());
        } else if (message.key().contains(connector.name())
                && message.json().path("state").asText().equals("FAILED")) {
            failures.add("FAILED: " + message.json().path("trace").asText());
        }
    }

    private void readConnectorStatus(JsonNode status) {
        if (status.path("kind").asText().equals("reconcile-done")) {
            String sent = status.path("message").asText().replaceFirst("(?s).*, (\\d+) rows sent\\..*", "$1");
            tally.addComparison(Long.parseLong(sent));
        }
    }
}
