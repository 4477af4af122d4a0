/**
 * The way out of a task. A split's {@link io.headwater.runtime.emit.OffsetTracker} moves its offset and queues what is
 * to be sent; the task's {@link io.headwater.runtime.emit.RecordEmitter} turns the queues into records.
 */
@NullMarked
package io.headwater.runtime.emit;

import org.jspecify.annotations.NullMarked;
