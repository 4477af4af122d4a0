package io.headwater.benchmark;

import io.headwater.rig.Broker;
import io.headwater.rig.Connector;
import io.headwater.rig.Worker;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What reconciliation costs in CPU: its header on every streamed row, and a comparison that finds nothing. */
final class ReconcileRuns {
    static final String TABLE = "Reconciliation: CPU per row of 1 KB, µs";
    static final String WITH_HEADER = "Replayed stream";
    static final String WITHOUT_HEADER = "Replayed stream, without the row header";
    static final String SNAPSHOT = "Whole worker: snapshot";
    static final String COMPARISON = "Whole worker: comparison that finds nothing";

    private static final int DOCUMENTS = 60_000;
    private static final int ROUNDS = 3;
    private static final int STREAM_ROUNDS = 7;

    private ReconcileRuns() {}

    static void run(Bench bench) {
        List<Contender> contenders = bench.options.among(Contender.HEADWATER_JSON, Contender.HEADWATER_TYPED);
        contenders.forEach(contender -> header(bench, contender));
        bench.endJvms();
        bench.mongodb().insert("compared", Shape.ORDINARY, 0, DOCUMENTS);
        try (Broker broker = Broker.start()) {
            contenders.forEach(contender -> comparison(bench, broker, contender));
        }
    }

    /** A topic without deletes is a log, and has no header. The two take turns in one JVM, and their medians count. */
    private static void header(Bench bench, Contender contender) {
        Instant start = bench.mongodb().inserts(Shape.ORDINARY);
        List<Double> with = new ArrayList<>();
        List<Double> without = new ArrayList<>();
        try (LoopingProxy proxy = bench.mongodb().loopingProxy()) {
            Map<String, String> config = contender.mongodb(proxy.uri(), Shape.ORDINARY.collection(), start);
            Map<String, String> log = new HashMap<>(config);
            log.put("operations", "create,update");
            ContenderJvm jvm = bench.jvm(contender);
            jvm.run(Job.during(config, Duration.ofSeconds(8)));
            jvm.run(Job.during(log, Duration.ofSeconds(4)));
            for (int round = 0; round < STREAM_ROUNDS; round++) {
                with.add(jvm.run(Job.during(config, Duration.ofSeconds(1))).microsPerEvent());
                without.add(jvm.run(Job.during(log, Duration.ofSeconds(1))).microsPerEvent());
            }
        }
        bench.figures.put(TABLE, WITH_HEADER, contender.label, median(with));
        bench.figures.put(TABLE, WITHOUT_HEADER, contender.label, median(without));
    }

    /** Each kind of work is counted between its two status records. Its first round is the warm-up. */
    private static void comparison(Bench bench, Broker broker, Contender contender) {
        Map<String, String> config = contender.mongodb(bench.mongodb().uri(), "compared", null);
        config.putAll(Map.of("kafka.bootstrap.servers", broker.bootstrapServers(), "reconcile.interval", "1d"));
        List<Double> snapshots = new ArrayList<>();
        List<Double> comparisons = new ArrayList<>();
        try (Worker worker = WorkerRuns.start(broker, contender)) {
            for (int round = 0; round <= ROUNDS; round++) {
                String name = contender + "-compared-" + round;
                try (StatusWatch status = new StatusWatch(broker, name, worker);
                        Connector connector = WorkerRuns.create(bench, worker, name, config)) {
                    snapshots.add(status.microsBetween("snapshot-started", "snapshot-done") / DOCUMENTS);
                    status.await("reconcile-done");
                    if (round == ROUNDS) {
                        connector.patch(Map.of("reconcile.interval", "1s"));
                        while (comparisons.size() <= ROUNDS) {
                            comparisons.add(status.microsBetween("reconcile-started", "reconcile-done") / DOCUMENTS);
                            status.requireNoRepairs();
                        }
                    }
                }
            }
        }
        bench.figures.put(TABLE, SNAPSHOT, contender.label, median(snapshots.subList(1, snapshots.size())));
        bench.figures.put(TABLE, COMPARISON, contender.label, median(comparisons.subList(1, comparisons.size())));
    }

    private static double median(List<Double> values) {
        return values.stream().sorted().toList().get(values.size() / 2);
    }
}
