/**
 * {@code bin/headwater-check}, which tries the manual's assumptions on a real server. It writes to a scratch database,
 * so no connector may depend on it.
 */
package io.headwater.check;
