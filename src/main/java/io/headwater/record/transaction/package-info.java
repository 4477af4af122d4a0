/** The records and headers that tell where a database transaction begins and ends. */
@NullMarked
package io.headwater.record.transaction;

import org.jspecify.annotations.NullMarked;
