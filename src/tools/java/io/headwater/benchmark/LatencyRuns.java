package io.headwater.benchmark;

import io.headwater.rig.Broker;
import io.headwater.rig.Connector;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import io.headwater.runtime.schedule.TaskThreads;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * The time from a write to its consumer, for one contender. All contenders run at once and take the writes in shuffled
 * turns: the tail comes from pauses of the server, the broker and the machine, which must meet them all alike.
 */
final class LatencyRuns {
    static final String LATENCY = "Write to consumer, ms";

    private static final int UNCOUNTED_WRITES = 1500;
    private static final int WRITES = UNCOUNTED_WRITES + 3000;
    private static final Duration UNCOUNTED_INTERVAL = Duration.ofMillis(12);
    private static final Duration INTERVAL = Duration.ofMillis(25);

    /** One write's way, in the wall clock's milliseconds. The consumer may have it before the writer has its answer. */
    private static final class Trip {
        double sent;
        double answered;
        double appended;
        double arrived;

        double whole() {
            return arrived - sent;
        }
    }

    private final Bench bench;
    private final Contender contender;
    private final Connector connector;
    private final List<Trip> trips =
            Stream.generate(Trip::new).limit(1 + WRITES).toList();
    private final CompletableFuture<Void> consumer;

    private LatencyRuns(Bench bench, Broker broker, Worker worker, Contender contender) {
        this.bench = bench;
        this.contender = contender;
        Map<String, String> settings = new HashMap<>(contender.lowLatency());
        settings.put("topic.creation.default.message.timestamp.type", "LogAppendTime");
        connector = WorkerRuns.follow(bench, worker, contender, contender + "-light", settings);
        Arrivals arrivals = new Arrivals(broker, connector);
        arrivals.await(1);
        consumer = CompletableFuture.runAsync(
                () -> consume(arrivals),
                work -> TaskThreads.daemons("consumer").newThread(work).start());
    }

    static void run(Bench bench, Broker broker, Map<Contender, Worker> workers) {
        List<LatencyRuns> runs = new ArrayList<>();
        workers.forEach((contender, worker) -> runs.add(new LatencyRuns(bench, broker, worker, contender)));
        List<LatencyRuns> turns = new ArrayList<>(runs);
        Random random = new Random(1);
        long due = System.nanoTime();
        for (int number = 1; number <= WRITES; number++) {
            Collections.shuffle(turns, random);
            for (LatencyRuns run : turns) {
                Wait.sleep(Duration.ofNanos(Math.max(0, due - System.nanoTime())));
                // Catching up after a pause would be a burst, which is not the light rate that is to be measured.
                due = System.nanoTime() + (number <= UNCOUNTED_WRITES ? UNCOUNTED_INTERVAL : INTERVAL).toNanos();
                run.write(number);
            }
        }
        runs.forEach(LatencyRuns::report);
    }

    private void write(int number) {
        Trip trip = trips.get(number);
        trip.sent = now();
        bench.mongodb().insert(connector.name(), Shape.ORDINARY, number, number + 1);
        trip.answered = now();
    }

    private void consume(Arrivals arrivals) {
        try (arrivals) {
            arrivals.await(1 + WRITES, (number, appended) -> {
                trips.get(number).arrived = now();
                // The broker cuts off the fraction.
                trips.get(number).appended = appended + 0.5;
            });
        }
    }

    private void report() {
        consumer.join();
        connector.stop();
        List<Trip> counted = trips.subList(1 + UNCOUNTED_WRITES, trips.size()).stream()
                .sorted(Comparator.comparingDouble(Trip::whole))
                .toList();
        int p99 = counted.size() * 99 / 100;
        put(LATENCY, "median", counted.get(counted.size() / 2).whole());
        put(LATENCY, "p99", counted.get(p99 - 1).whole());
        stages("All writes, mean ms", counted);
        stages("The slowest 1%, mean ms", counted.subList(p99, counted.size()));
    }

    private void stages(String table, List<Trip> some) {
        put(table, "until the server answers", mean(some, trip -> trip.answered - trip.sent));
        put(table, "then until the broker has it", mean(some, trip -> trip.appended - trip.answered));
        put(table, "then until it is committed and read", mean(some, trip -> trip.arrived - trip.appended));
    }

    private void put(String table, String row, double millis) {
        bench.figures.put(table, row, contender.label, millis);
    }

    private static double mean(List<Trip> some, ToDoubleFunction<Trip> stage) {
        return some.stream().mapToDouble(stage).average().orElseThrow();
    }

    private static double now() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()) / 1e3;
    }
}
