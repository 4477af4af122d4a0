/** Turns changes into what Kafka gets: topics, keys and values. Start at {@link RecordFactory}. */
package io.headwater.record;
