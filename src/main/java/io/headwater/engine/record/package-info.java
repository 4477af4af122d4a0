/** Turns changes into what Kafka gets: topics, keys and values. Start at {@link RecordFactory}. */
@NullMarked
package io.headwater.engine.record;

import org.jspecify.annotations.NullMarked;
