/** What Neo4j's offsets hold (change identifiers), and the positions that users paste. */
@NullMarked
package io.headwater.neo4j.position;

import org.jspecify.annotations.NullMarked;
