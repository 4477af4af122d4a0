package io.headwater.soak;

/** One change to a row. Each write has a higher version than all before it, also where it restores a row. */
record Step(String row, long version) {
    static final long DELETE = Long.MAX_VALUE - 1;
    static final long TOMBSTONE = Long.MAX_VALUE;
}
