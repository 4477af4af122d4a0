/** {@code headwater-translate}: turns another connector's config into the one that takes its place. */
@NullMarked
package io.headwater.translate;

import org.jspecify.annotations.NullMarked;
