/** Items as rows, and their partition keys. */
@NullMarked
package io.headwater.cosmos.value;

import org.jspecify.annotations.NullMarked;
