package io.headwater.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.config.EnumValidator;
import io.headwater.rig.Broker;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import io.headwater.runtime.schedule.TaskThreads;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Scanner;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.logging.LogManager;

/**
 * The three connectors side by side, on an exactly-once worker and on an at-least-once one, under random writes. After each
 * fault every connector must send a change that was made since, so each fault meets connectors that are running.
 */
public final class Soak implements AutoCloseable {
    private static final int ROWS_PER_FAULT = 15;

    private final Random random;
    private final Broker broker = Broker.start();
    private final List<Subject> subjects;
    private final List<Worker> workers;
    private final List<Writer> writers;
    private final Map<Lane, Writer> lanes = new LinkedHashMap<>();

    Soak(int faults, long seed) {
        random = new Random(seed);
        workers = List.of(
                Worker.on(broker).exactlyOnce().launch(), Worker.on(broker).launch());
        subjects = atOnce(
                List.<Supplier<Subject>>of(MongoSubject::new, CosmosSubject::new, Neo4jSubject::new), Supplier::get);
        writers = atOnce(subjects, subject -> new Writer(subject, 100 + faults * ROWS_PER_FAULT, seed));
        for (int worker = 0; worker < workers.size(); worker++) {
            workers.get(worker).awaitReady();
            for (int i = 0; i < subjects.size(); i++) {
                lanes.put(
                        new Lane(broker, workers.get(worker), worker == 0, subjects.get(i), writers.get(i)),
                        writers.get(i));
            }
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
        int faults = Integer.parseInt(arguments[0]);
        try (Soak soak = new Soak(faults, Long.parseLong(arguments[1]))) {
            status = soak.run(faults, () -> !entered.isDone()).stream().allMatch(Lane.Result::keepsPromises) ? 0 : 1;
        } catch (RuntimeException e) {
            e.printStackTrace(System.out);
        }
        System.exit(status);
    }

    List<Lane.Result> run(int faults, BooleanSupplier goesOn) {
        each(lanes.keySet(), Lane::start);
        writers.forEach(Writer::start);
        awaitProgress();
        List<Trouble> schedule = Trouble.schedule(faults, random);
        Map<String, Integer> kinds = new TreeMap<>();
        for (int i = 0; i < faults && goesOn.getAsBoolean(); i++) {
            kinds.merge(EnumValidator.spelling(schedule.get(i)), 1, Integer::sum);
            long began = System.nanoTime();
            Wait.sleep(Duration.ofMillis(random.nextInt(500)));
            cause(schedule.get(i), Duration.ofMillis(500 + random.nextInt(2000)), random.nextLong());
            awaitProgress();
            System.out.printf(
                    "%3d of %d: %s, over in %.1f s%n",
                    i + 1, faults, EnumValidator.spelling(schedule.get(i)), (System.nanoTime() - began) / 1e9);
        }
        writers.forEach(Writer::stop);
        List<Lane.Result> results = atOnce(lanes.keySet(), Lane::finish);
        System.out.println(kinds);
        System.out.println(Lane.HEADINGS);
        results.forEach(result -> System.out.println(result.line()));
        results.stream()
                .filter(result -> !result.keepsPromises())
                .forEach(result -> System.out.println(result.name() + " broke a promise: " + result.examples()));
        return results;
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
                each(lanes.keySet(), lane -> {
                    lane.connector.pause();
                    Wait.sleep(time);
                    lane.connector.resume();
                });
        }
    }

    private void awaitProgress() {
        each(lanes.keySet(), lane -> lane.awaitVersionAfter(lanes.get(lane).version()));
    }

    @Override
    public void close() {
        lanes.keySet().forEach(Lane::close);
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
        return running.stream().map(CompletableFuture::join).toList();
    }
}
