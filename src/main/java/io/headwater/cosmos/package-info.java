/**
 * The Cosmos DB connector, on the SDK's pull model. A split is a fixed range of one container's partition key hashes.
 * It starts as the whole container, and is divided whenever it spans several physical partitions.
 */
@NullMarked
package io.headwater.cosmos;

import org.jspecify.annotations.NullMarked;
