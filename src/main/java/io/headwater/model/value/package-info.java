/** A database's values, seen through one walk of the driver's own data: no tree is built between the two. */
@NullMarked
package io.headwater.model.value;

import org.jspecify.annotations.NullMarked;
