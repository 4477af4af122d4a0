/** How a record's value is laid out: the envelope or the flat row, as a Struct or as JSON bytes. */
package io.headwater.record.layout;
