package io.headwater.benchmark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * A JVM's CPU time, user and system, over all its threads and the collector's. The compilers' threads are left out:
 * a worker that has run for an hour no longer compiles. Only Linux tells them apart.
 */
final class Cpu {
    /** A compiler thread that ended would take its time with it. */
    static final String KEEP_COMPILER_THREADS = "-XX:-UseDynamicNumberOfCompilerThreads";

    private Cpu() {}

    static long withCompilers(ProcessHandle jvm) {
        return jvm.info().totalCpuDuration().orElseThrow().toNanos();
    }

    static long nanos(ProcessHandle jvm) {
        long total = withCompilers(jvm);
        Path threads = Path.of("/proc", Long.toString(jvm.pid()), "task");
        if (!Files.isDirectory(threads)) {
            return total;
        }
        try (Stream<Path> all = Files.list(threads)) {
            return total - all.mapToLong(Cpu::compiling).sum();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long compiling(Path thread) {
        try {
            return Files.readString(thread.resolve("comm")).contains("CompilerThre")
                    ? Long.parseLong(
                            Files.readString(thread.resolve("schedstat")).split(" ", 2)[0])
                    : 0;
        } catch (IOException ended) {
            return 0;
        }
    }
}
