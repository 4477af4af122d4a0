/**
 * What {@code ./benchmark} runs. {@link Benchmark} starts the servers and writes the backlogs;
 * each contender reads them in a JVM of its own. {@code docs/performance.md} gives the method.
 */
package io.headwater.benchmark;
