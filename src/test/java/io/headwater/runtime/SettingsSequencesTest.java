package io.headwater.runtime;

import static io.headwater.runtime.ShopWorker.BROKERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.config.TableMatcher;
import io.headwater.model.SourceException;
import io.headwater.record.filter.FieldRule;
import io.headwater.record.filter.Mask;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Whatever the sequence of settings, writes, drops and crashes, the topics end as the last settings would fill them. */
class SettingsSequencesTest {
    private static final int SEEDS = Integer.getInteger("settings.seeds", 100);
    private static final List<String> TABLES = List.of("a", "b", "c");

    /** The first choice of each is how a sequence begins. */
    private static final Map<String, List<String>> CHOICES = new TreeMap<>(Map.of(
            "fields.exclude",
            List.of("", "email", "a:email", "b:born,c:email"),
            "fields.mask",
            List.of("", "email:hash", "a:email:constant(x)", "b:email:hash"),
            "fields.mask.secret",
            List.of("first-secret-of-enough-length", "second-secret-of-enough-length"),
            "key.fields",
            List.of("", "code", "a:code", "b:region,b:id"),
            "operations",
            List.of("c,u,d", "c,d", "u,d"),
            "topic.prefix",
            List.of("t", "u"),
            Shop.REGION,
            List.of("", "east", "west"),
            Shop.TABLES,
            List.of("*", "a", "b,c")));

    @Test
    void everySequenceEndsWithTopicsThatEqualTheDatabase() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Sequence sequence = new Sequence(new Random(seed * 0x9E3779B97F4A7C15L));
            try {
                sequence.play();
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("Seed " + seed + ", after " + sequence.history, e);
            }
        }
    }

    private static final class Sequence {
        final List<String> history = new ArrayList<>();
        private final Random random;
        private final ShopWorker worker;
        private final Map<String, String> config;

        Sequence(Random random) {
            this.random = random;
            worker = new ShopWorker(random);
            config = worker.config;
        }

        void play() {
            CHOICES.forEach((setting, values) -> config.put(setting, values.get(0)));
            config.put("key.unique", "true");
            TABLES.forEach(table -> worker.shop.fill(table, 6));
            worker.stepsPerCommit = random.nextBoolean() ? 1 : 2 + random.nextInt(30);
            if (random.nextInt(3) == 0) {
                config.remove(BROKERS);
            }
            run(Integer.MAX_VALUE);
            for (int step = 0; step < 8; step++) {
                write();
                String setting = oneOf(List.copyOf(CHOICES.keySet()));
                config.put(setting, oneOf(CHOICES.get(setting)));
                history.add(setting + "=" + config.get(setting));
                boolean crashes = random.nextBoolean();
                run(crashes ? random.nextInt(30) : Integer.MAX_VALUE);
                if (!crashes && config.get("operations").equals("c,u,d")) {
                    TABLES.forEach(this::check);
                }
            }
        }

        /** A task may stop for want of its topics, or at a gap with a rule for no table. The user does as it says. */
        private void run(int records) {
            try {
                worker.runUntil(record -> worker.sent.size() > records);
                history.add(worker.sent.size() > records ? "crash" : "done");
            } catch (SourceException stop) {
                if (stop.getMessage().contains("matches no table")) {
                    history.add("no rules");
                    config.putAll(Map.of("fields.exclude", "", "fields.mask", ""));
                } else {
                    assertThat(config).as(stop.getMessage()).doesNotContainKey(BROKERS);
                    assertThat(stop).hasMessageContaining(BROKERS);
                    history.add("Kafka");
                    config.put(BROKERS, SimulatedKafka.ADDRESS);
                }
                run(records);
            }
        }

        private void write() {
            for (int left = random.nextInt(8); left > 0; left--) {
                String table = oneOf(TABLES);
                int dice = random.nextInt(25);
                // Only its topics can tell a connector of a drop that it did not see.
                if (dice == 0 && config.containsKey(BROKERS)) {
                    history.add("drop " + table);
                    worker.shop.drop(table);
                } else if (dice == 1 && config.containsKey(BROKERS)) {
                    history.add("gap");
                    worker.shop.loseLog();
                } else if (dice < 10) {
                    worker.shop.remove(table, random.nextInt(8));
                } else {
                    worker.shop.put(table, random.nextInt(8), random.nextBoolean() ? "east" : "west");
                }
            }
        }

        private void check(String table) {
            if (!TableMatcher.parse(config.get(Shop.TABLES)).matches(Shop.table(table))) {
                return;
            }
            String topic = config.get("topic.prefix") + ".db." + table;
            List<Map<String, Object>> expected = worker.shop.rows(Shop.table(table)).values().stream()
                    .filter(row -> ((String) row.get("region")).startsWith(config.get(Shop.REGION)))
                    .map(row -> shaped(table, row))
                    .toList();
            assertThat(worker.replay(topic)).as(topic).containsExactlyInAnyOrderElementsOf(expected);
            List<String> keyFields =
                    FieldRule.of(Shop.table(table), FieldRule.parsePaths(config.get("key.fields"))).stream()
                            .map(FieldRule::dotted)
                            .toList();
            assertThat(worker.latest(topic).keySet())
                    .as("the keys of %s", topic)
                    .hasSameSizeAs(expected)
                    .allMatch(key -> key.keySet().equals(Set.copyOf(keyFields.isEmpty() ? List.of("id") : keyFields)));
        }

        private Map<String, Object> shaped(String table, Map<String, Object> row) {
            Map<String, Object> shaped = new HashMap<>(row);
            for (FieldRule mask : FieldRule.of(Shop.table(table), Mask.parse(config.get("fields.mask")))) {
                shaped.put(
                        mask.dotted(),
                        Mask.of(mask, config.get("fields.mask.secret")).of(row.get(mask.dotted())));
            }
            FieldRule.of(Shop.table(table), FieldRule.parsePaths(config.get("fields.exclude")))
                    .forEach(excluded -> shaped.remove(excluded.dotted()));
            return shaped;
        }

        private String oneOf(List<String> choices) {
            return choices.get(random.nextInt(choices.size()));
        }
    }
}
