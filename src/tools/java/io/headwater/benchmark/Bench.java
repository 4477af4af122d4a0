package io.headwater.benchmark;

import java.util.EnumMap;
import java.util.Map;

/** What the scenarios of a run share. A server starts when it is first needed. */
final class Bench implements AutoCloseable {
    final Options options;
    final Figures figures = new Figures();

    private final Map<Contender, ContenderJvm> jvms = new EnumMap<>(Contender.class);
    private Backlogs mongodb;

    Bench(Options options) {
        this.options = options;
    }

    Backlogs mongodb() {
        if (mongodb == null) {
            mongodb = new Backlogs();
        }
        return mongodb;
    }

    /** It stays, with all that it has compiled, until {@link #endJvms}. */
    ContenderJvm jvm(Contender contender) {
        return jvms.computeIfAbsent(contender, ContenderJvm::new);
    }

    boolean isWarm(Contender contender) {
        return jvms.containsKey(contender);
    }

    /** Under {@code --profile}, runs the job once more for a flight recording. */
    void profile(String name, Contender contender, Job job) {
        if (options.profile()) {
            jvm(contender)
                    .run(job.profiled(Benchmark.OUTPUT
                            .resolve(name + "-" + contender + ".jfr")
                            .toString()));
        }
    }

    void endJvms() {
        jvms.values().forEach(ContenderJvm::close);
        jvms.clear();
    }

    @Override
    public void close() {
        endJvms();
        if (mongodb != null) {
            mongodb.close();
        }
    }
}
