/** The driver: read transactions, the Cypher that reads entities, and what its errors mean. */
@NullMarked
package io.headwater.neo4j.client;

import org.jspecify.annotations.NullMarked;
