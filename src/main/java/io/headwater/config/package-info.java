/** The settings that all databases share, and their parsers. Those that shape records are in {@code record.config}. */
@NullMarked
package io.headwater.config;

import org.jspecify.annotations.NullMarked;
