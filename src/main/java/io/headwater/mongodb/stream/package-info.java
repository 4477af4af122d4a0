/** Reads a change stream, and turns its events into changes. */
@NullMarked
package io.headwater.mongodb.stream;

import org.jspecify.annotations.NullMarked;
