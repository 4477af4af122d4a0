/**
 * Reads a split's change feed and dispatches its events. Start at {@link io.headwater.runtime.stream.StreamReader}.
 */
package io.headwater.runtime.stream;
