/** The SDK behind bounded, interruptible calls: signing in, reading pages within a budget, and what errors mean. */
@NullMarked
package io.headwater.cosmos.client;

import org.jspecify.annotations.NullMarked;
