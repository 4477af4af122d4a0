/** Translates the config of Neo4j's connector. */
@NullMarked
package io.headwater.neo4j.translate;

import org.jspecify.annotations.NullMarked;
