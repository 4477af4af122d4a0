/** When work runs: background jobs and their retries, the poll thread's timers, and the budget that splits share. */
@NullMarked
package io.headwater.runtime.schedule;

import org.jspecify.annotations.NullMarked;
