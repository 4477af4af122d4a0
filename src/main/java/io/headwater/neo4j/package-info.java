/**
 * Neo4j's part. {@link io.headwater.neo4j.Neo4jFeed} streams {@code db.cdc.query} and {@link
 * io.headwater.neo4j.Copy} reads id ranges; both yield entities, which each {@link io.headwater.neo4j.Selection} turns
 * into the rows of its table.
 */
@NullMarked
package io.headwater.neo4j;

import org.jspecify.annotations.NullMarked;
