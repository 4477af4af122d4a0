/** What an operator sees of a running task. */
@NullMarked
package io.headwater.metrics;

import org.jspecify.annotations.NullMarked;
