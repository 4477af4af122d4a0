/** Puts a connector's config together, and checks the configs and offsets that users send over REST. */
@NullMarked
package io.headwater.connect.validation;

import org.jspecify.annotations.NullMarked;
