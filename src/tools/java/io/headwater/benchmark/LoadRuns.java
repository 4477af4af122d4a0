package io.headwater.benchmark;

import io.headwater.rig.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** What each contender costs mongod. */
final class LoadRuns {
    static final String CPU = "mongod's CPU per event, µs";
    static final String EXAMINED = "Documents examined per event";
    static final String INSERTS = "Inserts";
    static final String UPDATES = "Updates with lookups";
    static final String SNAPSHOT = "Snapshot";
    static final String UNCAPTURED = "Writes to other collections";

    private static final int DOCUMENTS = 20_000;
    private static final int UPDATED = 4000;
    private static final Duration IDLE = Duration.ofSeconds(2);

    /** The median leaves out a round with a cold server, or with a checkpoint. */
    private static final int ROUNDS = 3;

    private final Bench bench;
    private final Backlogs mongodb;

    private LoadRuns(Bench bench) {
        this.bench = bench;
        this.mongodb = bench.mongodb();
    }

    /** A stream reads on to the oplog's end, so each backlog is measured before the next is written. */
    static void run(Bench bench) {
        LoadRuns runs = new LoadRuns(bench);
        Backlogs mongodb = bench.mongodb();
        Instant start = Backlogs.nextSecond();
        mongodb.insert("busy", Shape.ORDINARY, 0, DOCUMENTS);
        runs.measure(INSERTS, "busy", start, DOCUMENTS, DOCUMENTS);
        runs.measure(SNAPSHOT, "busy", null, DOCUMENTS, DOCUMENTS);
        runs.measure(UPDATES, "busy", mongodb.update("busy", UPDATED), UPDATED, UPDATED);

        Instant since = mongodb.update("busy", DOCUMENTS, "returned");
        mongodb.insert("quiet", Shape.ORDINARY, 0, 1);
        runs.measure(UNCAPTURED, "quiet", since, 1, DOCUMENTS);
    }

    private void measure(String work, String collection, Instant start, int delivered, int events) {
        double idleShare = idleShare();
        List<Contender> contenders =
                bench.options.among(Contender.HEADWATER_JSON, Contender.OFFICIAL_JSON, Contender.DEBEZIUM_JSON);
        for (int round = 0; round < ROUNDS; round++) {
            for (Contender contender : contenders) {
                Job job = Job.all(contender.mongodb(mongodb.uri(), collection, start), delivered);
                long examined = mongodb.documentsExamined(collection);
                double cpuNanos = cpuNanos(contender, job, idleShare);
                examined = mongodb.documentsExamined(collection) - examined;
                bench.figures.put(CPU, work, contender.label, cpuNanos / 1e3 / events);
                bench.figures.put(EXAMINED, work, contender.label, (double) examined / events);
            }
        }
    }

    /** Less what the server spends when idle, so that a slow contender is not charged for its time. */
    private double cpuNanos(Contender contender, Job job, double idleShare) {
        long cpu = mongodb.cpuNanos();
        long start = System.nanoTime();
        bench.jvm(contender).run(job);
        return mongodb.cpuNanos() - cpu - idleShare * (System.nanoTime() - start);
    }

    private double idleShare() {
        mongodb.checkpoint();
        long cpu = mongodb.cpuNanos();
        Wait.sleep(IDLE);
        return (double) (mongodb.cpuNanos() - cpu) / IDLE.toNanos();
    }
}
