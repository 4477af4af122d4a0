package io.headwater.benchmark;

import static io.headwater.benchmark.Contender.BARE;
import static io.headwater.benchmark.Contender.DEBEZIUM_JSON;
import static io.headwater.benchmark.Contender.DEBEZIUM_TYPED;
import static io.headwater.benchmark.Contender.HEADWATER_JSON;
import static io.headwater.benchmark.Contender.HEADWATER_TYPED;
import static io.headwater.benchmark.Contender.OFFICIAL_JSON;
import static io.headwater.benchmark.Contender.OFFICIAL_TYPED;

import java.util.Arrays;
import java.util.List;

/** The project's targets, each a ratio of figures from one run. Those that the run did not measure are left out. */
final class Targets {
    private final Figures figures;
    private final StringBuilder rows = new StringBuilder();

    private Targets(Figures figures) {
        this.figures = figures;
    }

    static String markdown(Figures figures) {
        Targets targets = new Targets(figures);
        targets.format("json", HEADWATER_JSON, OFFICIAL_JSON, DEBEZIUM_JSON, 7, 1.5, 1.2, 1.6);
        targets.format("typed", HEADWATER_TYPED, OFFICIAL_TYPED, DEBEZIUM_TYPED, 8, 2.4, 1.8, 2.2);
        for (String work : List.of(LoadRuns.INSERTS, LoadRuns.UPDATES, LoadRuns.SNAPSHOT, LoadRuns.UNCAPTURED)) {
            targets.atMost(
                    work + ": mongod's CPU under us to that under the better peer",
                    targets.load(work, HEADWATER_JSON)
                            .over(targets.load(work, OFFICIAL_JSON).least(targets.load(work, DEBEZIUM_JSON))),
                    work.equals(LoadRuns.UPDATES) ? 0.5 : 1);
        }
        targets.layout("official", Contender.HEADWATER_OFFICIAL, OFFICIAL_JSON);
        targets.layout("debezium", Contender.HEADWATER_DEBEZIUM, DEBEZIUM_JSON);
        for (String database : IdleRuns.DATABASES) {
            Sample added = figures.get(IdleRuns.TABLE, database, IdleRuns.CORE)
                    .with(figures.get(IdleRuns.TABLE, "No connector", IdleRuns.CORE), (a, b) -> a - b);
            targets.atMost("Idle " + database + " connector: % of a core", added, 1);
        }
        return targets.rows.isEmpty()
                ? ""
                : "| Ratio | Target | Measured | |\n|---|--:|--:|---|\n" + targets.rows + "\n";
    }

    private void format(
            String name,
            Contender ours,
            Contender official,
            Contender debezium,
            double stream,
            double cosmos,
            double cosmosDefaultPages,
            double neo4j) {
        String format = "`" + name + "`, ";
        String ordinary = MongoDbRuns.streamOf(Shape.ORDINARY);
        atLeast(
                format + "MongoDB stream: the official connector's CPU to ours",
                cpu(ordinary, official).over(cpu(ordinary, ours)),
                stream);
        atLeast(
                format + "the same, in a fresh JVM",
                cpu(MongoDbRuns.FRESH, official).over(cpu(MongoDbRuns.FRESH, ours)),
                stream - 1);
        Sample worstShape = Arrays.stream(Shape.values())
                .map(MongoDbRuns::streamOf)
                .map(work -> cpu(work, official, debezium).over(cpu(work, ours)))
                .reduce(Sample::least)
                .orElseThrow();
        atLeast(format + "our worst shape: the better peer's CPU to ours", worstShape, 1);
        atLeast(
                format + "snapshot: the better peer's CPU to ours",
                cpu(MongoDbRuns.SNAPSHOT, official, debezium).over(cpu(MongoDbRuns.SNAPSHOT, ours)),
                4);
        Sample fasterPeer = rate(OFFICIAL_JSON).with(rate(DEBEZIUM_JSON), Math::max);
        atLeast(format + "updates: our rate to the faster peer's", rate(ours).over(fasterPeer), 1);
        atLeast(
                format + "whole worker: the better peer's CPU to ours",
                cpu(WorkerRuns.WORKER, official, debezium).over(cpu(WorkerRuns.WORKER, ours)),
                2);
        atMost(
                format + "write to consumer: our p99 to the better peer's",
                p99(ours).over(p99(OFFICIAL_JSON).least(p99(DEBEZIUM_JSON))),
                1);
        atMost(
                format + "a comparison that finds nothing: its CPU to a snapshot's",
                reconciling(ReconcileRuns.COMPARISON, ours).over(reconciling(ReconcileRuns.SNAPSHOT, ours)),
                1.5);
        atMost(
                format + "replayed stream: its CPU with the row header to without",
                reconciling(ReconcileRuns.WITH_HEADER, ours).over(reconciling(ReconcileRuns.WITHOUT_HEADER, ours)),
                1.05);
        atMost(
                format + "Cosmos DB: our CPU to the bare SDK's",
                cpu(StandInRuns.COSMOS, ours).over(cpu(StandInRuns.COSMOS, BARE)),
                cosmos);
        atMost(
                format + "Cosmos DB: the same, with the bare SDK in its default pages",
                cpu(StandInRuns.COSMOS, ours).over(cpu(StandInRuns.COSMOS_DEFAULT_PAGES, BARE)),
                cosmosDefaultPages);
        atMost(
                format + "Neo4j: our CPU to the bare driver's",
                cpu(StandInRuns.NEO4J, ours).over(cpu(StandInRuns.NEO4J, BARE)),
                neo4j);
    }

    private void layout(String name, Contender ours, Contender peer) {
        for (String work : List.of(MongoDbRuns.streamOf(Shape.ORDINARY), MongoDbRuns.SNAPSHOT)) {
            atLeast(
                    "`record.layout=" + name + "`, " + work + ": that peer's CPU to ours",
                    cpu(work, peer).over(cpu(work, ours)),
                    3);
        }
    }

    /** The least among those of these contenders that ran. */
    private Sample cpu(String work, Contender... contenders) {
        return Arrays.stream(contenders)
                .map(contender -> figures.get(Figures.CPU, work, contender.label))
                .filter(cpu -> !cpu.runs().isEmpty())
                .reduce(Sample::least)
                .orElse(Sample.NONE);
    }

    private Sample reconciling(String work, Contender contender) {
        return figures.get(ReconcileRuns.TABLE, work, contender.label);
    }

    private Sample load(String work, Contender contender) {
        return figures.get(LoadRuns.CPU, work, contender.label);
    }

    private Sample rate(Contender contender) {
        return figures.get(MongoDbRuns.RATE, MongoDbRuns.UPDATES, contender.label);
    }

    private Sample p99(Contender contender) {
        return figures.get(LatencyRuns.LATENCY, "p99", contender.label);
    }

    private void atLeast(String what, Sample measured, double target) {
        row(what, "≥ " + target, measured, measured.median() >= target);
    }

    private void atMost(String what, Sample measured, double target) {
        row(what, "≤ " + target, measured, measured.median() <= target);
    }

    private void row(String what, String target, Sample measured, boolean met) {
        if (!measured.runs().isEmpty()) {
            rows.append("| %s | %s | %s | %s |\n"
                    .formatted(what, target.replaceAll("\\.0$", ""), measured.text(), met ? "met" : "**missed**"));
        }
    }
}
