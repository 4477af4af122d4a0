/** BSON read in place: values are slices of the driver's bytes. */
@NullMarked
package io.headwater.mongodb.value;

import org.jspecify.annotations.NullMarked;
