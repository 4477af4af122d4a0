package io.headwater.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.rig.Broker;
import io.headwater.rig.TestCertificates;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import io.headwater.runtime.schedule.TaskThreads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Scanner;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.logging.LogManager;

/**
 * Every connector and feed side by side, on an exactly-once worker and on an at-least-once one, under random writes. After
 * each fault every connector must send a change that was made since, so each fault meets connectors that are running. All
 * topics are checked before each fault that needs a repair, which could otherwise hide an earlier mistake.
 */
public final class Soak implements AutoCloseable {
    private final Random random;
    private final Broker broker = Broker.start();
    private final List<Subject> subjects;
    private final List<Worker> workers;
    private final List<Writer> writers;
    private final List<Lane> lanes = new ArrayList<>();
    private final Set<String> problems = new LinkedHashSet<>();
    private int checks;

    Soak(long seed) {
        TestCertificates.trustInThisJvm();
        random = new Random(seed);
        workers = List.of(
                Worker.on(broker).exactlyOnce().launch(), Worker.on(broker).launch());
        subjects = atOnce(
                List.<Supplier<Subject>>of(
                        MongoSubject::new,
                        () -> new CosmosSubject(Subject.Feed.EVERY_CHANGE),
                        () -> new CosmosSubject(Subject.Feed.LATEST_VERSIONS),
                        () -> new Neo4jSubject(Subject.Feed.EVERY_CHANGE),
                        () -> new Neo4jSubject(Subject.Feed.NONE)),
                Supplier::get);
        writers = atOnce(subjects, subject -> new Writer(subject, seed));
        for (Worker worker : workers) {
            worker.awaitReady();
            lanes.addAll(atOnce(writers, writer -> new Lane(broker, worker, worker.equals(workers.get(0)), writer)));
        }
    }

    public static void main(String[] arguments) {
        // The Neo4j driver logs there.
        LogManager.getLogManager().reset();
        CompletableFuture<Void> entered = new CompletableFuture<>();
        TaskThreads.daemons("keyboard")
                .newThread(() -> {
                    if (new Scanner(System.in, UTF_8).hasNextLine()) {
                        entered.complete(null);
                    }
                })
                .start();
        int status = 2;
        try (Soak soak = new Soak(Long.parseLong(arguments[1]))) {
            status = soak.run(Integer.parseInt(arguments[0]), () -> !entered.isDone())
                            .isEmpty()
                    ? 0
                    : 1;
        } catch (RuntimeException e) {
            e.printStackTrace(System.out);
        }
        System.exit(status);
    }

    /** Returns the promises that were broken. Throws if a connector stops or gets stuck. */
    Set<String> run(int faults, BooleanSupplier goesOn) {
        Map<String, Integer> kinds = new TreeMap<>();
        try {
            writers.forEach(Writer::start);
            each(lanes, lane -> lane.connector.resume());
            each(lanes, Lane::awaitNewPosition);
            List<Trouble> schedule = Trouble.schedule(faults, random);
            for (int i = 0; i < faults && goesOn.getAsBoolean(); i++) {
                Trouble trouble = schedule.get(i);
                System.out.printf("%3d of %d: %s", i + 1, faults, trouble.spelling());
                // Each kind of repair is first left alone, and then meets a kill.
                endure(trouble, trouble.needsRepair() && kinds.getOrDefault(trouble.spelling(), 0) == 1);
                kinds.merge(trouble.spelling(), 1, Integer::sum);
                printNewProblems();
            }
            check(lanes);
        } finally {
            System.out.println();
            printNewProblems();
            System.out.println(kinds);
            System.out.println(Lane.HEADINGS);
            lanes.forEach(lane -> System.out.println(lane.line()));
        }
        System.out.println((problems.isEmpty() ? "Passed" : "FAILED") + ", with " + checks + " checks of each topic.");
        return problems;
    }

    private void endure(Trouble trouble, boolean killed) {
        long began = System.nanoTime();
        if (trouble.needsRepair()) {
            check(List.of(lanes.get(checks % lanes.size())));
            writers.forEach(Writer::start);
            System.out.printf(", after a check of %.1f s", (System.nanoTime() - began) / 1e9);
            began = System.nanoTime();
        }
        Wait.sleep(Duration.ofMillis(random.nextInt(500)));
        cause(trouble, Duration.ofMillis(500 + random.nextInt(2000)), random.nextLong());
        if (killed) {
            Wait.sleep(Duration.ofMillis(random.nextInt(1500)));
            each(workers, Worker::restart);
            System.out.print(", with the workers killed");
        }
        each(lanes, lane -> {
            if (trouble.needsRepair() && lane.writer.ledger().has(Effect.GAP)) {
                lane.awaitNewPosition();
            } else {
                lane.awaitProgress();
            }
        });
        System.out.printf(", over in %.1f s%n", (System.nanoTime() - began) / 1e9);
    }

    private void cause(Trouble trouble, Duration time, long seed) {
        switch (trouble) {
            case WORKER_KILLED -> each(workers, Worker::restart);
            case BROKER_KILLED -> broker.restart();
            case DATABASE_RESTARTED -> each(subjects, Subject::restart);
            case ELECTION -> each(subjects, subject -> subject.elect(new Random(seed)));
            case CUT -> each(subjects, subject -> subject.cut(time));
            case BLACK_HOLE -> each(subjects, subject -> subject.blackHole(time));
            case THROTTLING -> each(subjects, subject -> subject.throttle(time));
            case PAUSE ->
                each(lanes, lane -> {
                    lane.connector.pause();
                    Wait.sleep(time);
                    lane.connector.resume();
                });
            case DROP -> each(writers, Writer::drop);
            case RESTORE -> each(writers, Writer::restore);
            case RENAME -> each(writers, writer -> writer.rename(new Random(seed)));
            case LOST_POSITION -> each(writers, writer -> writer.expect(writer.subject.losePosition(writer::purge)));
            case OFFSETS_RESET -> resetOffsets();
            case KEYS_CHANGED -> changeSettings(Lane::changeKeys, Effect.SNAPSHOT, Effect.CLEAR);
            case FIELDS_CHANGED -> changeSettings(Lane::changeFields, Effect.SNAPSHOT);
            case UNREPORTED_DELETES -> each(writers, Writer::purge);
        }
    }

    private void resetOffsets() {
        writers.forEach(writer -> writer.expect(Set.of(Effect.SNAPSHOT, Effect.GAP)));
        each(lanes, lane -> lane.connector.stop());
        each(writers, Writer::purge);
        each(lanes, lane -> {
            lane.connector.resetOffsets();
            lane.connector.resume();
        });
    }

    private void changeSettings(Consumer<Lane> change, Effect... effects) {
        writers.forEach(writer -> writer.expect(Set.of(effects)));
        each(lanes, change);
    }

    /** Stops the writers, and holds every topic against its ledger and its table. An audit costs more, so lanes take turns. */
    private void check(List<Lane> audited) {
        checks++;
        each(writers, writer -> {
            writer.stop();
            List<Row> table = writer.subject.rows();
            List<Lane> own =
                    lanes.stream().filter(lane -> lane.writer.equals(writer)).toList();
            List<Boolean> complete = atOnce(own, lane -> lane.awaitComplete(table));
            each(own.stream().filter(audited::contains).toList(), Lane::audit);
            writer.openNewLedger();
            each(own, lane -> lane.endRound(table));
            if (complete.contains(false)) {
                throw new IllegalStateException("A topic of " + writer.subject.name() + " is not right.");
            }
        });
    }

    private void printNewProblems() {
        for (Lane lane : lanes) {
            for (String problem : lane.problems()) {
                if (problems.add(problem)) {
                    System.out.println(problem);
                }
            }
        }
    }

    @Override
    public void close() {
        lanes.forEach(Lane::close);
        workers.forEach(Worker::close);
        subjects.forEach(Subject::close);
        broker.close();
    }

    private static <T> void each(Collection<T> items, Consumer<T> action) {
        atOnce(items, item -> {
            action.accept(item);
            return item;
        });
    }

    private static <T, R> List<R> atOnce(Collection<T> items, Function<T, R> action) {
        List<CompletableFuture<R>> running = items.stream()
                .map(item -> CompletableFuture.supplyAsync(
                        () -> action.apply(item),
                        work -> TaskThreads.daemons("soak").newThread(work).start()))
                .toList();
        CompletableFuture.allOf(running.toArray(CompletableFuture[]::new)).join();
        return running.stream().map(CompletableFuture::join).toList();
    }
}
