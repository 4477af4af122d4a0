package io.headwater.soak;

/** One change to a row. A row's versions only rise, and its name is never used again after its delete. */
record Step(String row, long version) {
    static final long DELETE = Long.MAX_VALUE - 1;
    static final long TOMBSTONE = Long.MAX_VALUE;
}
