/** Nodes, relationships and their changes as the driver gives them, and as rows. */
@NullMarked
package io.headwater.neo4j.value;

import org.jspecify.annotations.NullMarked;
