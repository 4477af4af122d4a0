/** The MongoDB connector: change streams, and snapshots in ranges of {@code _id}. A split is one change stream. */
@NullMarked
package io.headwater.mongodb;

import org.jspecify.annotations.NullMarked;
