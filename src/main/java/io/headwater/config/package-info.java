/** The settings that all databases share, and their parsers. Those that shape records are in {@code record}. */
package io.headwater.config;
