/**
 * Turns a task's splits into records, in order. All state lives on the task's poll thread: whatever can block runs as
 * a {@link BackgroundExecutor} job, whose result comes back to that thread. So nothing here needs a
 * lock, and a test can play the jobs in any order it likes.
 */
@NullMarked
package io.headwater.engine.read;

import org.jspecify.annotations.NullMarked;
