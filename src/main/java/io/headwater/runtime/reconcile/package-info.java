/**
 * Makes topics equal to their tables where no feed says how: after a drop, after a new snapshot, and on an interval.
 * {@link io.headwater.runtime.reconcile.Reconciler} picks the work, and a {@code Reconciliation} does it.
 */
@NullMarked
package io.headwater.runtime.reconcile;

import org.jspecify.annotations.NullMarked;
