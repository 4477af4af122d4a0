/** Translates the config of Microsoft's connector. */
@NullMarked
package io.headwater.cosmos.translate;

import org.jspecify.annotations.NullMarked;
