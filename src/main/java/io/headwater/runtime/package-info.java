/**
 * The state and the threads that a task's splits share. All state lives on the task's poll thread: whatever can block
 * runs as a {@link io.headwater.runtime.schedule.BackgroundExecutor} job, whose result comes back to that thread. So that state
 * needs no lock, and a test can play the jobs in any order.
 */
@NullMarked
package io.headwater.runtime;

import org.jspecify.annotations.NullMarked;
