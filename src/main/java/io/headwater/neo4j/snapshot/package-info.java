/** Reads a table's nodes and relationships in ranges of ids. */
package io.headwater.neo4j.snapshot;
