/** The MongoDB connector: change streams, and snapshots in ranges of {@code _id}. A split is one change stream. */
package io.headwater.mongodb;
