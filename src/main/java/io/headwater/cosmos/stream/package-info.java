/** Reads a feed range's change feed, and turns its items into changes in a repeatable order. */
package io.headwater.cosmos.stream;
