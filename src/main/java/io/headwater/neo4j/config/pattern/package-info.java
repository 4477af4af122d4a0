/** The patterns that choose nodes and relationships, such as {@code (:Person)-[:WORKS_FOR]->(:Company)}. */
package io.headwater.neo4j.config.pattern;
