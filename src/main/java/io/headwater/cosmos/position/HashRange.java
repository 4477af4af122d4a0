package io.headwater.cosmos.position;

import java.util.List;

/** The partition keys whose hashes lie from {@code min} up to, but without, {@code max}. Bounds compare as text. */
public record HashRange(String min, String max) {
    public static final HashRange ALL = new HashRange("", "FF");

    public HashRange {
        if (!isHex(min) || !isHex(max) || min.compareTo(max) >= 0) {
            throw new IllegalArgumentException("a range needs its minimum below its maximum, in upper-case hex");
        }
    }

    /** Reads what {@link #toString} writes. */
    public static HashRange parse(String text) {
        int dash = text.indexOf('-');
        return new HashRange(dash < 0 ? text : text.substring(0, dash), dash < 0 ? "" : text.substring(dash + 1));
    }

    public boolean contains(String hash) {
        return min.compareTo(hash) <= 0 && hash.compareTo(max) < 0;
    }

    /** Whether these ranges, in their order, are exactly this one, with no gap. */
    public boolean isMadeUpOf(List<HashRange> parts) {
        String reached = min;
        for (HashRange part : parts) {
            if (!part.min.equals(reached)) {
                return false;
            }
            reached = part.max;
        }
        return reached.equals(max);
    }

    public boolean overlaps(HashRange other) {
        return min.compareTo(other.max) < 0 && other.min.compareTo(max) < 0;
    }

    @Override
    public String toString() {
        return min + "-" + max;
    }

    private static boolean isHex(String bound) {
        return bound.chars().allMatch(c -> (c >= '0' && c <= '9') || (c >= 'A' && c <= 'F'));
    }
}
