/** Tells which row a topic's record is about: by its row header, or else by decoding its key. */
@NullMarked
package io.headwater.runtime.reconcile.recognize;

import org.jspecify.annotations.NullMarked;
