/** {@code record.layout=official}: the change events of Neo4j's connector. */
@NullMarked
package io.headwater.neo4j.layout;

import org.jspecify.annotations.NullMarked;
