/**
 * Reads a split's change feed and dispatches its events. Start at {@link io.headwater.runtime.stream.StreamReader}.
 */
@NullMarked
package io.headwater.runtime.stream;

import org.jspecify.annotations.NullMarked;
