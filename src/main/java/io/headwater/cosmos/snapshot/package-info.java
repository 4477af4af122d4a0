/** Reads a container through its latest-version feed, from the beginning. */
package io.headwater.cosmos.snapshot;
