package io.headwater.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.rig.Json;
import io.headwater.rig.Wait;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.ToLongFunction;
import javax.management.JMException;
import javax.management.ObjectName;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;

/** A contender's JVM. It reads a {@link Job} from each line of its input, and answers with a {@link Reading}. */
public final class ContenderMain {
    private ContenderMain() {}

    public static void main(String[] arguments) {
        try (BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
            for (String line = jobs.readLine(); line != null; line = jobs.readLine()) {
                Job job = Json.MAPPER.readValue(line, Job.class);
                System.out.println(Json.print(job.profile() == null ? run(job) : profile(job)));
            }
        } catch (Exception | LinkageError e) {
            Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), e);
        }
        // Some contenders leave threads behind.
        System.exit(0);
    }

    private static Reading profile(Job job) throws Exception {
        try (Recording recording = new Recording(Configuration.getConfiguration("profile"))) {
            recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(2));
            recording.start();
            Reading reading = run(job);
            recording.dump(Path.of(job.profile()));
            return reading;
        }
    }

    /** The count begins as the task starts, so nothing that it reads ahead is free. */
    private static Reading run(Job job) throws Exception {
        try (Feed feed = open(job.config())) {
            Tally tally = new Tally();
            read(feed, tally, () -> tally.distinct() < job.uncounted());
            int before = tally.events();
            ToLongFunction<ProcessHandle> clock = job.uncounted() == 0 ? Cpu::nanos : Cpu::withCompilers;
            ProcessHandle self = ProcessHandle.current();
            long allocated = allocated();
            long cpu = clock.applyAsLong(self);
            long start = System.nanoTime();
            long enough = job.documents() == 0 ? spent() + job.millis() : Long.MAX_VALUE;
            read(feed, tally, () -> job.documents() == 0 ? spent() < enough : tally.distinct() < job.documents());
            Reading reading = new Reading(
                    tally.events() - before,
                    System.nanoTime() - start,
                    clock.applyAsLong(self) - cpu,
                    allocated() - allocated);
            if (job.documents() > 0 && tally.events() != job.documents()) {
                throw new IllegalStateException("Expected %d documents once each, and got %d in %d events"
                        .formatted(job.documents(), tally.distinct(), tally.events()));
            }
            return reading;
        }
    }

    private static void read(Feed feed, Tally tally, BooleanSupplier goesOn) {
        long start = System.nanoTime();
        while (goesOn.getAsBoolean()) {
            if (System.nanoTime() - start > Wait.PATIENCE.toNanos()) {
                throw new IllegalStateException("Gave up after " + tally.events() + " events");
            }
            feed.read(tally);
        }
    }

    private static Feed open(Map<String, String> config) throws ReflectiveOperationException {
        return config.containsKey("connector.class") ? new ConnectorFeed(config) : BareDriver.open(config);
    }

    private static long spent() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
    }

    private static long allocated() throws JMException {
        ObjectName threads = new ObjectName(ManagementFactory.THREAD_MXBEAN_NAME);
        return (Long) ManagementFactory.getPlatformMBeanServer().getAttribute(threads, "TotalThreadAllocatedBytes");
    }
}
