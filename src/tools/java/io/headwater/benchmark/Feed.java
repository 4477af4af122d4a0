package io.headwater.benchmark;

/** A contender that has been started. */
interface Feed extends AutoCloseable {
    /** Takes what has arrived, after a short wait at most. */
    void read(Tally tally);

    @Override
    void close();
}
