/** Sends the inserts into outbox tables as events, each to the topic of its aggregate. */
@NullMarked
package io.headwater.record.outbox;

import org.jspecify.annotations.NullMarked;
