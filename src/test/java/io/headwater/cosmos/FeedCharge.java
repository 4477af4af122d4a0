package io.headwater.cosmos;

import io.headwater.cosmos.gateway.Gateway;
import java.time.Duration;
import java.util.List;

/** What the stand-in charged for some reads of feeds, and the time from the first to the last. */
record FeedCharge(double requestUnits, double seconds) {
    static FeedCharge of(List<Gateway.Served> log) {
        List<Gateway.Served> reads =
                log.stream().filter(line -> line.request().isFeedRead()).toList();
        Duration time = Duration.between(
                reads.get(0).time(), reads.get(reads.size() - 1).time());
        return new FeedCharge(reads.stream().mapToDouble(Gateway.Served::charge).sum(), time.toMillis() / 1000.0);
    }
}
