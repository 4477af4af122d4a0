/**
 * The Neo4j connector. A split is one database, and a table is the nodes and relationships that its patterns select.
 */
package io.headwater.neo4j;
