/** Reads a collection in ranges of its {@code _id} index. */
package io.headwater.mongodb.snapshot;
