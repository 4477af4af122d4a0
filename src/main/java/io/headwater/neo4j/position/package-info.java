/** What Neo4j's offsets hold (change identifiers), and the positions that users paste. */
package io.headwater.neo4j.position;
