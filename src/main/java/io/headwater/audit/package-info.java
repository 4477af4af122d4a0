/**
 * {@code bin/headwater-audit}: replays a connector's topics and compares them with its database. Both sides become
 * keys with digests, which meet in reconciliation's {@link io.headwater.replay.TopicIndex}. Start at {@code Audit}.
 */
@NullMarked
package io.headwater.audit;

import org.jspecify.annotations.NullMarked;
