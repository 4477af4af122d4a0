package io.headwater.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.model.Table;
import io.headwater.rig.LocalTask;
import io.headwater.runtime.SimulatedWorker.Sent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;

/**
 * The engine against a model database, with random writes, timings, outages, crashes, new fields, lost positions and
 * changes of settings.
 * {@code -Dseed=N} plays other runs, and {@code -Druns=N} more of them.
 */
class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("seed", 0);
    private static final int RUNS = Integer.getInteger("runs", 3000);

    @Test
    void theTopicsEqualTheDatabaseWhateverHappens() {
        for (long seed = FIRST_SEED; seed < FIRST_SEED + RUNS; seed++) {
            try {
                new Run(new Random(new SplittableRandom(seed).nextLong())).play();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("With -Dseed=" + seed, e);
            }
        }
    }

    private static final class Run {
        final Random random;
        final boolean exactlyOnce;
        final boolean divides;

        /** Whether tables stay as they are and are snapshotted once, so that every record can be counted. */
        final boolean plain;

        final boolean losesPositions;
        final Model model;
        final ModelType type;
        final SimulatedWorker worker;
        final Map<String, String> config = new HashMap<>();
        boolean writing = true;

        Run(Random random) {
            this.random = random;
            exactlyOnce = random.nextBoolean();
            divides = random.nextInt(4) == 0;
            plain = random.nextBoolean();
            losesPositions = !plain && random.nextInt(3) == 0;
            model = new Model(random, !plain && !divides);
            type = new ModelType(model, random, divides, () -> writeSometimes(4));
            worker = new SimulatedWorker(random, exactlyOnce);
            config.putAll(Map.of(
                    "topic.prefix",
                    "t",
                    "heartbeat.interval",
                    "300ms",
                    "poll.interval",
                    "50ms",
                    "on.drop",
                    "truncate"));
            config.put("on.position.lost", "snapshot");
            config.put("on.stale.rows", "keep");
            config.put("updates", random.nextBoolean() ? "whole" : "changes");
            config.put(ModelType.TABLES, plain ? "abc" : "a");
        }

        void play() {
            IntStream.range(0, 40).forEach(i -> model.writeAtRandom());
            restart();
            for (int step = random.nextInt(600); step > 0; step--) {
                worker.step();
                writeSometimes(8);
                if (losesPositions && random.nextInt(100) == 0) {
                    model.oldest = model.log.size();
                }
                if (random.nextInt(120) == 0) {
                    restart();
                }
            }
            writing = false;
            int keys = Model.KEYS * (divides ? config.get(ModelType.TABLES).length() : 1);
            for (int step = 0; step % 20 != 0 || !worker.isDone(model.log.size(), keys); step++) {
                assertThat(step).as("steps to catch up").isLessThan(50_000);
                worker.step();
            }
            check(worker.kafka.stream()
                    .filter(sent -> LocalTask.isRow(sent.record()))
                    .toList());
        }

        void writeSometimes(int oneIn) {
            if (writing && random.nextInt(oneIn) == 0) {
                model.writeAtRandom();
            }
        }

        void restart() {
            config.put("snapshot.threads", Integer.toString(1 + random.nextInt(4)));
            config.put("snapshot.chunk.rows", Integer.toString(1 + random.nextInt(5)));
            if (!plain) {
                config.compute(
                        ModelType.TABLES,
                        (key, letters) -> "abc".substring(0, Math.min(3, letters.length() + random.nextInt(2))));
                config.put("snapshot.again", "a:" + random.nextInt(3));
            }
            worker.start(type, config);
        }

        void check(List<Sent> rows) {
            Map<Model.Key, Map<String, Long>> expected = new HashMap<>(model.present());
            expected.keySet()
                    .removeIf(key ->
                            !config.get(ModelType.TABLES).contains(key.table().name()));
            Map<Model.Key, Map<String, Long>> replayed = replay(rows);
            replayed.keySet().removeIf(this::wasDeletedInAGap);
            expected.replaceAll((key, row) -> usualFields(row::get));
            assertThat(replayed).isEqualTo(expected);
            checkSchemasOnlyGrow(rows);
            checkNoRowFollowsANewerChange(rows);
            if (plain && exactlyOnce) {
                checkEachRecordComesOnce(rows);
            }
        }

        boolean wasDeletedInAGap(Model.Key key) {
            return losesPositions
                    && model.states.stream().skip(model.lastStart).noneMatch(state -> state.containsKey(key));
        }

        /** Across crashes too, on either kind of worker. */
        void checkSchemasOnlyGrow(List<Sent> rows) {
            Map<String, Map<String, Schema.Type>> latest = new HashMap<>();
            for (Sent sent : rows) {
                if (value(sent) != null) {
                    Map<String, Schema.Type> types = new HashMap<>();
                    value(sent)
                            .schema()
                            .field("after")
                            .schema()
                            .fields()
                            .forEach(field ->
                                    types.put(field.name(), field.schema().type()));
                    Map<String, Schema.Type> former = latest.put(sent.record().topic(), types);
                    if (former != null && !types.entrySet().containsAll(former.entrySet())) {
                        throw new AssertionError("The schema " + former + " became " + types);
                    }
                }
            }
        }

        Map<Model.Key, Map<String, Long>> replay(List<Sent> rows) {
            Map<Model.Key, Map<String, Long>> replayed = new HashMap<>();
            for (Sent sent : rows) {
                if (op(sent).equals("t")) {
                    replayed.keySet().removeIf(key -> key.table().equals(table(sent)));
                } else if (op(sent).equals("d") || op(sent).equals("tombstone")) {
                    replayed.remove(key(sent));
                } else if (value(sent).getStruct("after") == null) {
                    replayed.merge(key(sent), ((Model.Patch) model.log.get(lsn(sent) - 1)).fields(), Model::patched);
                } else {
                    Struct after = value(sent).getStruct("after");
                    replayed.put(key(sent), usualFields(after::getInt64));
                }
            }
            return replayed;
        }

        /** An at-least-once worker goes back in time after a crash, so there this holds within each run. */
        void checkNoRowFollowsANewerChange(List<Sent> rows) {
            Map<List<Object>, Integer> newest = new HashMap<>();
            for (Sent sent : rows) {
                if (!Set.of("t", "tombstone").contains(op(sent))) {
                    List<Object> key = List.of(key(sent), exactlyOnce ? 0 : sent.run());
                    if (op(sent).equals("r")) {
                        assertThat(lsn(sent))
                                .as("the row of %s", key)
                                .isGreaterThanOrEqualTo(newest.getOrDefault(key, 0));
                    } else {
                        newest.put(key, lsn(sent));
                    }
                }
            }
        }

        void checkEachRecordComesOnce(List<Sent> rows) {
            rows.stream().collect(Collectors.groupingBy(SimulationTest::key)).forEach((key, records) -> {
                assertThat(records.stream().filter(sent -> op(sent).equals("r")))
                        .as("rows of %s", key)
                        .hasSizeLessThan(2);
                List<Sent> changes =
                        records.stream().filter(sent -> !op(sent).equals("r")).toList();
                if (!changes.isEmpty()) {
                    assertThat(changes.stream()
                                    .map(sent -> op(sent).equals("tombstone") ? "tombstone" : op(sent) + lsn(sent)))
                            .as("changes of %s", key)
                            .isEqualTo(history(key, lsn(changes.get(0))));
                }
            });
        }

        List<String> history(Model.Key key, int first) {
            List<String> history = new ArrayList<>();
            for (int lsn = first; lsn <= model.log.size(); lsn++) {
                Map<String, Long> before = model.states.get(lsn - 1).get(key);
                Map<String, Long> after = model.states.get(lsn).get(key);
                if (!Objects.equals(before, after)) {
                    history.addAll(
                            after == null
                                    ? List.of("d" + lsn, "tombstone")
                                    : List.of((before == null ? "c" : "u") + lsn));
                }
            }
            return history;
        }
    }

    private static Map<String, Long> usualFields(Function<String, Long> row) {
        return Stream.of("version", "x", "y").collect(Collectors.toMap(name -> name, row));
    }

    private static Struct value(Sent sent) {
        return (Struct) sent.record().value();
    }

    private static String op(Sent sent) {
        return value(sent) == null ? "tombstone" : value(sent).getString("op");
    }

    private static int lsn(Sent sent) {
        return value(sent).getStruct("source").getInt64("lsn").intValue();
    }

    private static Table table(Sent sent) {
        return new Table("db", sent.record().topic().substring("t.db.".length()));
    }

    private static Model.Key key(Sent sent) {
        return new Model.Key(
                table(sent), Integer.parseInt(((Struct) sent.record().key()).getString("id")));
    }
}
