package io.headwater.config;

import java.time.Instant;

/** Where a split with no stored offset begins. */
public sealed interface Start {
    record Snapshot() implements Start {}

    record Now() implements Start {}

    record Earliest() implements Start {}

    record Time(Instant instant) implements Start {}

    /** Under {@code start.from=position}: the text of {@code start.position}, not yet parsed. */
    record Pasted(String text) implements Start {}
}
