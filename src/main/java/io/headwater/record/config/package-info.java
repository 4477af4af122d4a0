/** The settings that say what records look like, and their checks. Start at {@link io.headwater.record.config.RecordConfig}. */
@NullMarked
package io.headwater.record.config;

import org.jspecify.annotations.NullMarked;
