package io.headwater.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.rig.Json;
import io.headwater.rig.Program;
import io.headwater.rig.TestCertificates;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Starts a {@link ContenderMain} with the compilers and the collector that Kafka's scripts give a worker. */
final class ContenderJvm implements AutoCloseable {
    private static final List<String> OPTIONS = List.of(
            "-XX:+UseG1GC",
            "-XX:MaxGCPauseMillis=20",
            "-XX:InitiatingHeapOccupancyPercent=35",
            "-Xms1g",
            "-Xmx1g",
            "-XX:+AlwaysPreTouch",
            Cpu.KEEP_COMPILER_THREADS,
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:+DebugNonSafepoints",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=error");

    private final Path log;
    private final Process process;
    private final PrintWriter jobs;
    private final BufferedReader readings;

    ContenderJvm(Contender contender) {
        List<String> options = new ArrayList<>(OPTIONS);
        TestCertificates.trustProperties().forEach((name, value) -> options.add("-D" + name + "=" + value));
        log = Benchmark.OUTPUT.resolve(contender + ".log");
        try {
            process = new ProcessBuilder(Program.java(options, contender.classpath(), ContenderMain.class.getName()))
                    .redirectError(log.toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        jobs = new PrintWriter(process.getOutputStream(), true, UTF_8);
        readings = process.inputReader(UTF_8);
    }

    Reading run(Job job) {
        jobs.println(Json.print(job));
        try {
            String line = readings.readLine();
            if (line == null) {
                throw new IllegalStateException("The contender failed:\n" + Files.readString(log));
            }
            return Json.MAPPER.readValue(line, Reading.class);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Repeats a job until it has taken this much CPU, or has run this often. */
    Reading repeat(Job job, Duration cpu, int times) {
        Reading sum = Reading.NONE;
        do {
            sum = sum.plus(run(job));
        } while (sum.cpuNanos() < cpu.toNanos() && --times > 0);
        return sum;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
