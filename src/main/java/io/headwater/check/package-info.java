/**
 * {@code bin/headwater-check}, which tries the manual's assumptions on a real server. It writes to a scratch database,
 * so no connector may depend on it.
 */
@NullMarked
package io.headwater.check;

import org.jspecify.annotations.NullMarked;
