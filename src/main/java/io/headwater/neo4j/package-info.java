/**
 * The Neo4j connector. A split is one database, and a table is the nodes and relationships that its patterns select.
 */
@NullMarked
package io.headwater.neo4j;

import org.jspecify.annotations.NullMarked;
