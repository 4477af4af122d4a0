/** Reads a change stream, and turns its events into changes. */
package io.headwater.mongodb.stream;
