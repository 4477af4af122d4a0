/** Where a feed or a snapshot stands: as Headwater stores it, as the SDK takes it, and as a user pastes it. */
@NullMarked
package io.headwater.cosmos.position;

import org.jspecify.annotations.NullMarked;
