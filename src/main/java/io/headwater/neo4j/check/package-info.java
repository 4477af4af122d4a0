/** Neo4j's part of {@code headwater-check}: the only code here that writes, and only to a scratch database. */
@NullMarked
package io.headwater.neo4j.check;

import org.jspecify.annotations.NullMarked;
