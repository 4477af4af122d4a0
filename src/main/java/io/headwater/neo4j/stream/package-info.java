/** Pages through {@code db.cdc.query}, and turns each event into the changes of the tables that select it. */
@NullMarked
package io.headwater.neo4j.stream;

import org.jspecify.annotations.NullMarked;
