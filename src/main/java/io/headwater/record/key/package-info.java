/** A row's key: its identity, or what {@code key.fields} and {@code key.format} make of it. */
@NullMarked
package io.headwater.record.key;

import org.jspecify.annotations.NullMarked;
