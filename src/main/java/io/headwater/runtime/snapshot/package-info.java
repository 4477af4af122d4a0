/**
 * Incremental snapshots: tables are read in chunks beside the stream, and a row never lands after a newer change to its
 * key. Start at {@link io.headwater.runtime.snapshot.IncrementalSnapshot}.
 */
@NullMarked
package io.headwater.runtime.snapshot;

import org.jspecify.annotations.NullMarked;
