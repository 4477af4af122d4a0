package io.headwater.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs the chosen scenarios, and leaves their tables and chart in {@code target/benchmark}. */
public final class Benchmark {
    static final Path OUTPUT = Path.of("target", "benchmark");

    private Benchmark() {}

    public static void main(String[] arguments) throws IOException {
        Options options;
        try {
            options = Options.parse(arguments);
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage());
            System.exit(2);
            return;
        }
        Files.createDirectories(OUTPUT);
        boolean failed = false;
        try (Bench bench = new Bench(options)) {
            for (Scenario scenario : options.scenarios()) {
                try {
                    for (int round = 0; round < bench.options.rounds(scenario); round++) {
                        if (round > 0) {
                            bench.endJvms();
                        }
                        run(bench, scenario);
                    }
                } catch (RuntimeException e) {
                    // The other scenarios' figures are still worth their minutes.
                    failed = true;
                    bench.endJvms();
                    System.err.print("The scenario " + Options.word(scenario) + " failed: ");
                    e.printStackTrace(System.err);
                }
                Files.writeString(OUTPUT.resolve("results.md"), report(bench.figures));
                Files.writeString(OUTPUT.resolve("performance.svg"), Chart.svg(bench.figures));
            }
            System.out.print("\n" + report(bench.figures));
        }
        System.exit(failed ? 1 : 0);
    }

    private static void run(Bench bench, Scenario scenario) {
        List<Scenario> chosen = bench.options.scenarios();
        switch (scenario) {
            case STREAM -> MongoDbRuns.stream(bench);
            case SNAPSHOT -> MongoDbRuns.snapshot(bench);
            case UPDATES -> MongoDbRuns.updates(bench);
            case FRESH -> MongoDbRuns.fresh(bench);
            case LOAD -> LoadRuns.run(bench);
            case COSMOS -> StandInRuns.cosmos(bench);
            case NEO4J -> StandInRuns.neo4j(bench);
            case IDLE -> IdleRuns.run(bench);
            case WORKER -> WorkerRuns.run(bench);
            case LATENCY -> {
                // The two share their workers.
                if (!chosen.contains(Scenario.WORKER)) {
                    WorkerRuns.run(bench);
                }
            }
            case RECONCILE -> ReconcileRuns.run(bench);
            case KEYS -> KeyRuns.run(bench);
            case DOCUMENTS -> ScaleRuns.documents(bench);
            case COLLECTIONS -> ScaleRuns.collections(bench);
        }
    }

    private static String report(Figures figures) {
        return Targets.markdown(figures) + figures.markdown();
    }
}
