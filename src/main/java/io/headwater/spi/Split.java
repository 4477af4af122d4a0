package io.headwater.spi;

import io.headwater.model.Table;
import org.jspecify.annotations.Nullable;

/**
 * A unit of work that owns a disjoint set of keys, and does both their snapshot and their stream.
 *
 * @param id its source partition: readable, and the same on every run
 * @param table its only table, if other splits may share that table; null if it owns whole tables
 */
public record Split(String id, @Nullable Table table) {}
