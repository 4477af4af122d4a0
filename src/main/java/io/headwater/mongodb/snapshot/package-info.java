/** Reads a collection in ranges of its {@code _id} index. */
@NullMarked
package io.headwater.mongodb.snapshot;

import org.jspecify.annotations.NullMarked;
