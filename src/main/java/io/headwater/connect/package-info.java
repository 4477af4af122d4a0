/**
 * The Kafka Connect side: the connector and the task.
 * Start at {@link io.headwater.connect.HeadwaterConnector}.
 */
@NullMarked
package io.headwater.connect;

import org.jspecify.annotations.NullMarked;
