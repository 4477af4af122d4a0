/**
 * What only some databases supply. The engine uses one of these interfaces if the database's {@code DatabaseType},
 * {@code Database} or {@code SplitSource}, whichever the interface names, implements it.
 */
@NullMarked
package io.headwater.spi.optional;

import org.jspecify.annotations.NullMarked;
