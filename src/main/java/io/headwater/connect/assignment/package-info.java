/** Finds a connector's splits, and assigns them to its tasks. */
@NullMarked
package io.headwater.connect.assignment;

import org.jspecify.annotations.NullMarked;
