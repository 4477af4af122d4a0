package io.headwater.benchmark;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;

/** MongoDB's scenarios that need no worker. */
final class MongoDbRuns {
    static final String SNAPSHOT = "MongoDB snapshot, 1 KB";
    static final String UPDATES = "MongoDB updates, 1 KB";
    static final String FRESH = "MongoDB stream, 1 KB, in a fresh JVM";
    static final String RATE = "Events a second";

    private static final int UPDATED = 10_000;
    private static final int FRESH_EVENTS = 150_000;
    private static final Duration FIRST_WARM_UP = Duration.ofSeconds(16);
    private static final Duration LATER_WARM_UP = Duration.ofSeconds(3);

    private MongoDbRuns() {}

    static String streamOf(Shape shape) {
        return "MongoDB stream, " + shape.label;
    }

    static void stream(Bench bench) {
        Backlogs mongodb = bench.mongodb();
        for (Shape shape : bench.options.shapes()) {
            Instant start = mongodb.inserts(shape);
            for (Contender contender : bench.options.among(Contender.values())) {
                if (contender == Contender.BARE && shape != Shape.ORDINARY) {
                    continue;
                }
                Duration warmUp =
                        bench.isWarm(contender) || contender == Contender.BARE ? LATER_WARM_UP : FIRST_WARM_UP;
                try (LoopingProxy proxy = mongodb.loopingProxy()) {
                    Job endless = Job.during(contender.mongodb(proxy.uri(), shape.collection(), start), warmUp);
                    bench.jvm(contender).run(endless);
                    Job backlog = Job.all(contender.mongodb(mongodb.uri(), shape.collection(), start), shape.backlog);
                    // One backlog costs the cheapest contenders so little that a single collection of garbage would
                    // show.
                    int times = shape == Shape.ORDINARY ? 3 : 1;
                    bench.figures.put(
                            streamOf(shape),
                            contender,
                            bench.jvm(contender).repeat(backlog, Duration.ofSeconds(1), times));
                    bench.profile(
                            "stream-" + shape.collection(),
                            contender,
                            Job.during(endless.config(), Duration.ofSeconds(4)));
                }
            }
        }
    }

    /** As a user pays for it: the whole deployment is watched, and nothing has warmed the JVM up. */
    static void fresh(Bench bench) {
        Backlogs mongodb = bench.mongodb();
        Instant start = mongodb.inserts("fresh", Shape.ORDINARY, FRESH_EVENTS);
        for (Contender contender : bench.options.among(
                Contender.HEADWATER_JSON,
                Contender.OFFICIAL_JSON,
                Contender.HEADWATER_TYPED,
                Contender.OFFICIAL_TYPED)) {
            Map<String, String> config = contender.mongodb(mongodb.uri(), "fresh", start);
            config.keySet().removeAll(Set.of("mongodb.include", "database", "collection"));
            bench.endJvms();
            bench.figures.put(FRESH, contender, bench.jvm(contender).run(Job.secondHalf(config, FRESH_EVENTS)));
        }
        bench.endJvms();
    }

    static void snapshot(Bench bench) {
        Backlogs mongodb = bench.mongodb();
        Shape shape = Shape.ORDINARY;
        mongodb.inserts(shape);
        for (Contender contender : bench.options.among(Contender.values())) {
            Job snapshot = Job.all(contender.mongodb(mongodb.uri(), shape.collection(), null), shape.backlog);
            Duration warmUp = bench.isWarm(contender) ? LATER_WARM_UP : FIRST_WARM_UP;
            bench.jvm(contender).repeat(snapshot, warmUp, 4);
            bench.figures.put(SNAPSHOT, contender, bench.jvm(contender).repeat(snapshot, Duration.ofSeconds(1), 3));
            bench.profile("snapshot", contender, snapshot);
        }
    }

    /** The server's lookups set the pace here, so the figure is a rate. */
    static void updates(Bench bench) {
        Backlogs mongodb = bench.mongodb();
        mongodb.insert("updated", Shape.ORDINARY, 0, UPDATED);
        Instant start = mongodb.update("updated", UPDATED);
        for (Contender contender : bench.options.among(
                Contender.HEADWATER_JSON,
                Contender.HEADWATER_TYPED,
                Contender.OFFICIAL_JSON,
                Contender.DEBEZIUM_JSON)) {
            Job job = Job.all(contender.mongodb(mongodb.uri(), "updated", start), UPDATED);
            if (!bench.isWarm(contender)) {
                bench.jvm(contender).run(job);
            }
            bench.figures.put(
                    RATE,
                    UPDATES,
                    contender.label,
                    bench.jvm(contender).run(job).eventsPerSecond());
            bench.profile("updates", contender, job);
        }
    }
}
