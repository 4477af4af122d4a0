/**
 * Neo4j's part. {@link Neo4jFeed} streams {@code db.cdc.query} and {@link
 * Neo4jSnapshotReader} reads id ranges; both yield entities, which each {@link Selection} turns
 * into the rows of its table.
 */
@NullMarked
package io.headwater.neo4j;

import org.jspecify.annotations.NullMarked;
