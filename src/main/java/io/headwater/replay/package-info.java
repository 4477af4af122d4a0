/**
 * Reads a connector's own topics back, and works out which rows they hold. Reconciliation and the audit both compare a
 * database with a {@link io.headwater.replay.TopicIndex}.
 */
@NullMarked
package io.headwater.replay;

import org.jspecify.annotations.NullMarked;
