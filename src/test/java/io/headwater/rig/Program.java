package io.headwater.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/**
 * A process with a log, which can be killed and started again, and which never outlives this JVM. Logs are kept in the
 * folder that the system property {@code rig.logs} names, and otherwise go with the run's other files.
 */
public final class Program implements AutoCloseable {
    /** For JVMs that live for minutes: they start soonest with the first compiler tier and the serial collector. */
    public static final List<String> QUICK_JVM = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

    private final String name;
    private final List<String> command;
    private final Path log;
    private volatile Process process;

    private Program(String name, List<String> command) {
        this.name = name;
        this.command = List.copyOf(command);
        this.log = newLog(name);
    }

    public static Program start(String name, List<String> command) {
        Program program = new Program(name, command);
        program.start();
        return program;
    }

    /** Runs a command to its end, and returns what it printed. */
    public static String run(String name, List<String> command) {
        Program program = start(name, command);
        if (program.process.onExit().join().exitValue() != 0) {
            throw program.failure("failed", null);
        }
        return program.log();
    }

    /** The command for a JVM of this JDK that leaves no file behind and asks no cloud for its metadata. */
    public static List<String> java(List<String> options, String classpath, String mainClass, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                jdkTool("java"),
                "-XX:-UsePerfData",
                "-Djava.io.tmpdir=" + Scratch.folder("tmp"),
                "-Djava.net.preferIPv4Stack=true",
                "-DCOSMOS.DISABLE_IMDS_ACCESS=true"));
        command.addAll(options);
        command.addAll(List.of("-cp", classpath, mainClass));
        command.addAll(List.of(arguments));
        return command;
    }

    static String jdkTool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    /** Starts the same command again, unless it is running. The log goes on. */
    public synchronized void start() {
        if (isAlive()) {
            return;
        }
        try {
            process = Scratch.start(new ProcessBuilder(ClassArchive.addTo(command))
                    .redirectErrorStream(true)
                    .redirectOutput(Redirect.appendTo(log.toFile())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits until the check holds, taking an exception for "not yet". Fails with the log if the process ends first. */
    public void await(String what, Callable<Boolean> check) {
        long deadline = System.nanoTime() + Wait.PATIENCE.toNanos();
        Exception last = null;
        while (isAlive() && System.nanoTime() < deadline) {
            try {
                if (check.call()) {
                    return;
                }
            } catch (Exception e) {
                last = e;
            }
            Wait.sleep(Duration.ofMillis(200));
        }
        throw failure((isAlive() ? "took too long to " : "ended before it could ") + what, last);
    }

    /** SIGKILL. */
    public synchronized void kill() {
        Scratch.kill(process);
    }

    /** SIGTERM, and waits for the end. */
    public synchronized void stop() {
        process.destroy();
        process.onExit().orTimeout(Wait.PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    }

    public boolean isAlive() {
        return process != null && process.isAlive();
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    /** All that it has printed, over all its starts. */
    public String log() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        kill();
    }

    private IllegalStateException failure(String what, Exception cause) {
        String text = log();
        return new IllegalStateException(
                "%s %s. Its log ends:%n%s".formatted(name, what, text.substring(Math.max(0, text.length() - 6000))),
                cause);
    }

    private static Path newLog(String name) {
        String kept = System.getProperty("rig.logs");
        try {
            Path folder = kept == null ? Scratch.folder("log") : Files.createDirectories(Path.of(kept));
            return Files.createTempFile(folder, name + "-", ".log");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
