/** Where a feed or a snapshot stands: as Headwater stores it, as the SDK takes it, and as a user pastes it. */
package io.headwater.cosmos.position;
