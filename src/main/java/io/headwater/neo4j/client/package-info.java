/** The driver: read transactions, the Cypher that reads entities, and what its errors mean. */
package io.headwater.neo4j.client;
