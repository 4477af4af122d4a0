/** {@code record.layout=official}: the records of Microsoft's V2 connector. */
@NullMarked
package io.headwater.cosmos.layout;

import org.jspecify.annotations.NullMarked;
