/** What is stored in Connect's offsets, and how it is read back. */
@NullMarked
package io.headwater.offset;

import org.jspecify.annotations.NullMarked;
