package io.headwater.soak;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** The kinds of fault. Each hits every connector. Those that take longest to get over weigh least. */
enum Trouble {
    WORKER_KILLED(3),
    BROKER_KILLED(1),
    DATABASE_RESTARTED(1),
    ELECTION(2),
    CUT(6),
    BLACK_HOLE(2),
    THROTTLING(4),
    PAUSE(5);

    private final int weight;

    Trouble(int weight) {
        this.weight = weight;
    }

    /** One of each kind comes first, so that a short soak has them all. */
    static List<Trouble> schedule(int count, Random random) {
        List<Trouble> schedule = new ArrayList<>(List.of(values()));
        Collections.shuffle(schedule, random);
        while (schedule.size() < count) {
            List<Trouble> deck = new ArrayList<>();
            Stream.of(values()).forEach(kind -> deck.addAll(Collections.nCopies(kind.weight, kind)));
            Collections.shuffle(deck, random);
            schedule.addAll(deck);
        }
        return schedule.subList(0, count);
    }
}
