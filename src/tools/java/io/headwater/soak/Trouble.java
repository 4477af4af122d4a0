package io.headwater.soak;

import io.headwater.config.EnumValidator;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** The kinds of fault. Each hits every connector. Those that take longest to get over weigh least. */
enum Trouble {
    WORKER_KILLED(2),
    BROKER_KILLED(1),
    DATABASE_RESTARTED(1),
    ELECTION(4),
    CUT(15),
    BLACK_HOLE(3),
    THROTTLING(12),
    PAUSE(11),

    DROP(7),
    RESTORE(5),
    RENAME(6),
    LOST_POSITION(3),
    OFFSETS_RESET(1),
    KEYS_CHANGED(2),
    FIELDS_CHANGED(2),
    UNREPORTED_DELETES(6);

    /** A schedule of this length has every kind. */
    static final int ALL_KINDS = 20;

    private final int weight;

    Trouble(int weight) {
        this.weight = weight;
    }

    /** Whether it is no outage, but leaves topics that the connectors must repair. */
    boolean needsRepair() {
        return EnumSet.range(DROP, UNREPORTED_DELETES).contains(this);
    }

    /** Two faults in five need a repair. An outage follows each, and so meets its snapshot or its reconciliation. */
    static List<Trouble> schedule(int count, Random random) {
        Deque<Trouble> outages = draw(false, count, random);
        Deque<Trouble> repairs = draw(true, count, random);
        List<Trouble> schedule = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            schedule.add((i % 5 % 2 == 1 ? repairs : outages).pop());
        }
        return schedule;
    }

    /** Shuffled decks. The first has one of each kind, so that a short soak has them all. */
    private static Deque<Trouble> draw(boolean needsRepair, int count, Random random) {
        Deque<Trouble> drawn = new ArrayDeque<>();
        while (drawn.size() < count) {
            List<Trouble> deck = new ArrayList<>();
            Stream.of(values())
                    .filter(kind -> kind.needsRepair() == needsRepair)
                    .forEach(kind -> deck.addAll(Collections.nCopies(drawn.isEmpty() ? 1 : kind.weight, kind)));
            Collections.shuffle(deck, random);
            drawn.addAll(deck);
        }
        return drawn;
    }

    String spelling() {
        return EnumValidator.spelling(this);
    }
}
