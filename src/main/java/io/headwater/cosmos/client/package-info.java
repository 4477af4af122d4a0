/** The SDK behind bounded, interruptible calls: signing in, reading pages within a budget, and what errors mean. */
package io.headwater.cosmos.client;
