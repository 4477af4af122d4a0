/** Reads a container through its latest-version feed, from the beginning. */
@NullMarked
package io.headwater.cosmos.snapshot;

import org.jspecify.annotations.NullMarked;
