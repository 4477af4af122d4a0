/** The driver: the connection, lookups of documents by key, and what its errors mean. */
@NullMarked
package io.headwater.mongodb.client;

import org.jspecify.annotations.NullMarked;
