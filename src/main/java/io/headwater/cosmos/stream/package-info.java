/** Reads a feed range's change feed, and turns its items into changes in a repeatable order. */
@NullMarked
package io.headwater.cosmos.stream;

import org.jspecify.annotations.NullMarked;
