/** What an operator sees of a running task. */
package io.headwater.metrics;
