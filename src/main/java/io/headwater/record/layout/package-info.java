/** How a record's value is laid out: the envelope or the flat row, as a Struct or as JSON bytes. */
@NullMarked
package io.headwater.record.layout;

import org.jspecify.annotations.NullMarked;
