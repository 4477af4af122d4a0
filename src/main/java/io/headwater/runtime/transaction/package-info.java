/** Finds the transactions in a feed, and counts their rows. */
@NullMarked
package io.headwater.runtime.transaction;

import org.jspecify.annotations.NullMarked;
