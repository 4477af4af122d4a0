/** Cosmos DB's part of {@code bin/headwater-check}. It writes to a scratch database, and no connector uses it. */
@NullMarked
package io.headwater.cosmos.check;

import org.jspecify.annotations.NullMarked;
