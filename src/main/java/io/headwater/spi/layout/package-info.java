/** What a database supplies to write the records of another connector. */
@NullMarked
package io.headwater.spi.layout;

import org.jspecify.annotations.NullMarked;
