/** Turns changes into what Kafka gets: topics, keys and values. Start at {@link RecordFactory}. */
@NullMarked
package io.headwater.record;

import org.jspecify.annotations.NullMarked;
