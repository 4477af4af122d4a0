/**
 * A split's life in a task: resolve its offset, wait until that is committed if need be, stream, and hand over to its
 * successors. Start at {@link io.headwater.runtime.split.SplitReader}.
 */
@NullMarked
package io.headwater.runtime.split;

import org.jspecify.annotations.NullMarked;
