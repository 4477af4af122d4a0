package io.headwater.runtime;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/**
 * What may happen in one simulated run.
 *
 * @param plain whether tables stay as they are and are read once, so that every record can be counted
 * @param looksUp whether the database can read rows by their identity
 * @param merges whether all tables share one topic
 */
record Scenario(
        Topics topics,
        Model.Reports reports,
        boolean exactlyOnce,
        boolean plain,
        boolean divides,
        boolean compares,
        boolean looksUp,
        boolean merges,
        boolean losesPositions,
        boolean resetsOffsets,
        boolean addsPartitions,
        boolean hasOtherWriters) {
    static final String BROKERS = "kafka.bootstrap.servers";

    /** How the topics are kept equal to the database. */
    enum Topics {
        /** They are logs of changes, with truncate records. */
        LOGS,
        RECONCILED,
        /** The connector cannot read them, until it stops and asks for that. */
        UNREAD,
        /** They begin as version 0.2.1 wrote them, with stale rows and no row header. */
        UPGRADED
    }

    static Scenario atRandom(Random random) {
        Topics topics = random.nextBoolean() ? Topics.RECONCILED : oneOf(random, Topics.values());
        boolean reconciled = topics == Topics.RECONCILED;
        boolean plain = topics != Topics.UPGRADED && random.nextInt(topics == Topics.LOGS ? 2 : 6) == 0;
        boolean eventful = !plain && topics != Topics.LOGS;
        boolean compares = reconciled && eventful && random.nextInt(3) == 0;
        return new Scenario(
                topics,
                compares ? oneOf(random, Model.Reports.values()) : Model.Reports.ALL,
                random.nextBoolean(),
                plain,
                random.nextInt(4) == 0,
                compares,
                topics == Topics.LOGS || random.nextBoolean(),
                topics != Topics.LOGS && random.nextInt(4) == 0,
                eventful && random.nextInt(3) == 0,
                eventful && reconciled && random.nextInt(5) == 0,
                eventful && random.nextInt(5) == 0,
                topics != Topics.LOGS && random.nextInt(4) == 0);
    }

    private static <T> T oneOf(Random random, T[] choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** A truncate record stands for a whole table, so splits that share one cannot send it. */
    boolean restructures() {
        return !plain && !(divides && topics == Topics.LOGS);
    }

    boolean rekeys() {
        return !plain && topics != Topics.LOGS;
    }

    Map<String, String> config() {
        Map<String, String> config = new HashMap<>(Map.of(
                "name", "simulated",
                "topic.prefix", "t",
                "heartbeat.interval", "300ms",
                "poll.interval", "50ms",
                "on.position.lost", "snapshot"));
        config.put(ModelType.TABLES, plain ? "abc" : "a");
        config.put("topic.template", merges ? "${prefix}.${database}" : "");
        config.put("reconcile.interval", compares ? "3s" : addsPartitions ? "" : "off");
        config.putAll(
                switch (topics) {
                    case LOGS -> Map.of("updates", "changes", "on.drop", "truncate", BROKERS, SimulatedKafka.ADDRESS);
                    case RECONCILED -> Map.of(BROKERS, SimulatedKafka.ADDRESS);
                    case UNREAD -> Map.of();
                    case UPGRADED -> Map.of("on.stale.rows", "keep");
                });
        return config;
    }
}
