/** Reads a table's nodes and relationships in ranges of ids. */
@NullMarked
package io.headwater.neo4j.snapshot;

import org.jspecify.annotations.NullMarked;
