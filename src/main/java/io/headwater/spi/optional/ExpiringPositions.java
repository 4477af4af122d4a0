package io.headwater.spi.optional;

import java.time.Duration;
import java.util.Optional;

/** For a {@code SplitSource} that can tell when the database will no longer have a position. */
public interface ExpiringPositions {

    /** How long the connector could stay down before this position expires, if that is known. */
    Optional<Duration> headroom(String position);
}
