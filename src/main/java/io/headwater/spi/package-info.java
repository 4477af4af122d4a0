/**
 * What a database supplies to the engine. Start at {@link DatabaseType}.
 *
 * <p>The engine makes every call that can block on a background thread, retries it with backoff where {@link
 * DatabaseType#classify} allows, and interrupts it when the task stops. Each call must bound
 * its own waits, so that a connection that went silent becomes an error.
 */
@NullMarked
package io.headwater.spi;

import org.jspecify.annotations.NullMarked;
