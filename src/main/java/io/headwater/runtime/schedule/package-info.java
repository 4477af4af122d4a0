/** When work runs: background jobs and their retries, the poll thread's timers, and the budget that splits share. */
package io.headwater.runtime.schedule;
