/** What a change of settings since a split's last offset means for its tables' topics. */
@NullMarked
package io.headwater.runtime.settings;

import org.jspecify.annotations.NullMarked;
