/** How large a record will be once it is converted, and what happens to one that is too large. */
@NullMarked
package io.headwater.record.size;

import org.jspecify.annotations.NullMarked;
