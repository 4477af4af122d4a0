/** The driver: the connection, lookups of documents by key, and what its errors mean. */
package io.headwater.mongodb.client;
