/** The patterns that choose nodes and relationships, such as {@code (:Person)-[:WORKS_FOR]->(:Company)}. */
@NullMarked
package io.headwater.neo4j.config.pattern;

import org.jspecify.annotations.NullMarked;
