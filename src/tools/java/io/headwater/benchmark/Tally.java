package io.headwater.benchmark;

import java.util.BitSet;

/** Which documents have been delivered. It finds their numbers in the converted bytes, whatever the record's layout. */
final class Tally {
    private static final int DIGITS = 7;

    private final BitSet seen = new BitSet();
    private int distinct;
    private int events;

    static String code(int number) {
        return "#" + Integer.toString(10_000_000 + number).substring(1);
    }

    /** The document's number, or -1 for a record that carries none, such as a heartbeat. */
    int add(byte[] value) {
        int number = value == null ? -1 : numberIn(value);
        if (number >= 0) {
            add(number);
        }
        return number;
    }

    void add(int number) {
        events++;
        if (!seen.get(number)) {
            seen.set(number);
            distinct++;
        }
    }

    int events() {
        return events;
    }

    int distinct() {
        return distinct;
    }

    private static int numberIn(byte[] value) {
        for (int at = 0; at < value.length - DIGITS; at++) {
            if (value[at] == '#') {
                int number = 0;
                for (int i = at + 1; i <= at + DIGITS; i++) {
                    if (value[i] < '0' || value[i] > '9') {
                        return -1;
                    }
                    number = number * 10 + value[i] - '0';
                }
                return number;
            }
        }
        return -1;
    }
}
