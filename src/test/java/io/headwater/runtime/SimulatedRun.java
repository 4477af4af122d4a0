package io.headwater.runtime;

import static io.headwater.runtime.Scenario.BROKERS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.model.Identity;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.record.layout.RowHeader;
import io.headwater.runtime.Scenario.Topics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;

/** Plays one {@link Scenario}: a time of writes, crashes and changes, then quiet until the task has caught up. */
final class SimulatedRun {
    private final Random random;
    private final Scenario scenario;
    private final Model model;
    private final SimulatedKafka kafka;
    private final SimulatedWorker worker;
    private final Map<String, String> config;
    private String lastingSnapshotRequests = "";
    private boolean writing = true;

    SimulatedRun(Random random, Scenario scenario, Model.Transactions transactions) {
        this.random = random;
        this.scenario = scenario;
        model = new Model(random, scenario);
        model.transactions = transactions;
        kafka = new SimulatedKafka(random, scenario.topics() == Topics.LOGS ? 1 : 1 + random.nextInt(3));
        worker = new SimulatedWorker(new ModelType(model, random, scenario.divides(), () -> writeSometimes(4)), kafka);
        config = scenario.config();
        config.put("record.transactions", Boolean.toString(transactions != Model.Transactions.NONE));
        config.put("transaction.boundary", transactions == Model.Transactions.WHOLE ? "connector" : "poll");
    }

    void play() {
        IntStream.range(0, 40).forEach(i -> model.writeAtRandom());
        if (scenario.topics() == Topics.UPGRADED) {
            kafka.dropsHeaders = true;
            playEvents(500);
            upgrade();
        }
        playEvents(1200);
        writing = false;
        worker.storesOneIn = 1;
        if (scenario.compares()) {
            restartWith("reconcile.interval", "1000h");
        }
        catchUp();
        if (scenario.reports() != Model.Reports.ALL) {
            // A split that has never been compared is due at once.
            forgetInOffsets("compared");
            worker.start(config);
            catchUp();
        }
        checks().checkAll();
        if (model.transactions != Model.Transactions.NONE) {
            new TransactionChecks(model, worker.written()).checkAll();
        }
        if (scenario.addsPartitions() && config.containsKey(BROKERS)) {
            awaitAgreementOfPartitions();
        }
        if (scenario.topics() != Topics.LOGS && (!scenario.addsPartitions() || config.containsKey(BROKERS))) {
            checks().noPartitionKeepsAStaleKey();
        }
    }

    /** A restart ends the pause between two comparisons, which takes many steps. */
    private void awaitAgreementOfPartitions() {
        if (scenario.compares()) {
            forgetInOffsets("compared");
        }
        if (scenario.compares() || !oneIn(10)) {
            worker.start(config);
        }
        for (int steps = 0; steps % 200 != 0 || !checks().eachPartitionEndsInThePresentRows(); steps++) {
            assertThat(steps).as("steps until the partitions agree").isLessThan(100_000);
            step();
        }
        catchUp();
        checks().checkAll();
    }

    private TopicChecks checks() {
        return new TopicChecks(model, worker.rows(), config.get(ModelType.TABLES));
    }

    private void playEvents(int maxSteps) {
        worker.storesOneIn = 1 << random.nextInt(4);
        restart();
        for (int left = random.nextInt(maxSteps); left > 0; left--) {
            step();
            writeSometimes(10);
            if (scenario.losesPositions() && oneIn(200)) {
                model.oldest = model.log.size();
            }
            if (scenario.addsPartitions() && oneIn(300)) {
                kafka.partitions++;
            }
            if (scenario.hasOtherWriters() && oneIn(50)) {
                writeAsAnother();
            }
            if (oneIn(150)) {
                kafka.compact();
            }
            if (oneIn(200)) {
                restart();
            }
        }
    }

    private void catchUp() {
        for (int steps = 0; steps % 50 != 0 || !worker.isDone(); steps++) {
            assertThat(steps).as("steps to catch up").isLessThan(50_000);
            step();
        }
    }

    /** A task that cannot read its topics may stop. The user then does as its message says. */
    private void step() {
        try {
            worker.step();
        } catch (SourceException stop) {
            if (model.transactions == Model.Transactions.WHOLE
                    && stop.getMessage().contains("lost inside a transaction")) {
                worker.start(config);
                return;
            }
            if (scenario.topics() != Topics.UNREAD || scenario.plain() || config.containsKey(BROKERS)) {
                throw stop;
            }
            assertThat(stop).hasMessageContaining(BROKERS);
            restartWith(BROKERS, SimulatedKafka.ADDRESS);
        }
    }

    private void restart() {
        config.put("snapshot.threads", Integer.toString(1 + random.nextInt(4)));
        config.put("snapshot.chunk.rows", Integer.toString(1 + random.nextInt(5)));
        if (!scenario.plain()) {
            String tables = config.get(ModelType.TABLES);
            config.put(
                    ModelType.TABLES,
                    mayExcludeTables() && oneIn(3)
                            ? List.of("a", "b", "ab", "ac", "bc").get(random.nextInt(5))
                            : oneIn(2) ? tables : tables.equals("a") ? "ab" : "abc");
            config.put("snapshot.again", lastingSnapshotRequests + "a:" + random.nextInt(3));
        }
        if (scenario.resetsOffsets() && oneIn(3)) {
            worker.offsets.all().clear();
        }
        worker.start(config);
    }

    /** A task that cannot read its topics knows of a table's rows only once an offset that tells of them is stored. */
    private boolean mayExcludeTables() {
        return scenario.topics() != Topics.LOGS
                && (scenario.exactlyOnce() || scenario.topics() != Topics.UNREAD || config.containsKey(BROKERS));
    }

    private void restartWith(String setting, String value) {
        config.put(setting, value);
        worker.start(config);
    }

    private void upgrade() {
        kafka.dropsHeaders = false;
        forgetInOffsets("written");
        forgetInOffsets("compared");
        config.remove("on.stale.rows");
        config.put(BROKERS, SimulatedKafka.ADDRESS);
        lastingSnapshotRequests = "*:upgraded,";
    }

    private void forgetInOffsets(String field) {
        worker.offsets.all().replaceAll((partition, offset) -> {
            Map<String, ?> rest = new HashMap<>(offset);
            rest.remove(field);
            return rest;
        });
    }

    /** A row that the model never has, from a connector of this version, from an older one, or from any program. */
    private void writeAsAnother() {
        Table table = Model.TABLES.get(random.nextInt(Model.TABLES.size()));
        String id = Integer.toString(Model.KEYS + random.nextInt(3));
        String tableField = scenario.merges() ? "\"_table\":\"" + table.name() + "\"," : "";
        byte[] key = ("{" + tableField + "\"id\":\"" + id + "\"}").getBytes(UTF_8);
        String source = "{\"connector\":\"model\",\"name\":\"other\",\"db\":\"db\",\"table\":\"" + table.name() + "\"}";
        byte[] value = (oneIn(2) ? "{\"source\":" + source + "}" : "text").getBytes(UTF_8);
        Headers headers = new RecordHeaders();
        if (oneIn(2)) {
            String prefix = RowHeader.prefix(RowHeader.writerOf("other"), table);
            headers.add(
                    RowHeader.NAME,
                    RowHeader.text(prefix, 0, 0, false, Identity.of(id), null).getBytes(UTF_8));
        }
        String topic = scenario.merges() ? "t.db" : "t.db." + table.name();
        kafka.append(kafka.partitionOf(topic, key), key, value, headers, 0);
    }

    private void writeSometimes(int oneIn) {
        if (writing && oneIn(oneIn)) {
            model.writeAtRandom();
        }
    }

    private boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }
}
