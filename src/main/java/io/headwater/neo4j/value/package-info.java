/** Nodes, relationships and their changes as the driver gives them, and as rows. */
package io.headwater.neo4j.value;
