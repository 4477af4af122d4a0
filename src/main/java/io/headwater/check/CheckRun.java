package io.headwater.check;

import io.headwater.check.Finding.Result;
import io.headwater.check.ServerCheck.ScratchDatabase;
import io.headwater.config.HeadwaterConfig;
import io.headwater.model.SourceException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;

/** Tries a server's assumptions in a scratch database, and removes that even if the user interrupts the command. */
final class CheckRun {
    static final int UNFINISHED = 2;

    private final ServerCheck check;
    private final PrintStream report;
    private final PrintStream errors;
    private final String name =
            "headwater-check-" + UUID.randomUUID().toString().substring(0, 8);
    private boolean removalTried;
    private boolean removed;

    CheckRun(ServerCheck check, PrintStream report, PrintStream errors) {
        this.check = check;
        this.report = report;
        this.errors = errors;
    }

    /** Returns the exit status. */
    int run(HeadwaterConfig settings) {
        errors.println("Creating the scratch database " + name + ".");
        ScratchDatabase scratch;
        try {
            scratch = check.create(settings, name);
        } catch (RuntimeException e) {
            errors.println("Nothing was checked. " + cause(e));
            return UNFINISHED;
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> remove(scratch)));
        List<Result> results = new ArrayList<>();
        try {
            scratch.assumptions().forEach(assumption -> results.add(report(assumption)));
        } catch (RuntimeException e) {
            errors.println("The check did not finish. " + cause(e));
            results.add(Result.ERROR);
        }
        boolean clean = remove(scratch);
        report.printf(
                "%d hold, %d broken, %d untried, %d errors.%n",
                Collections.frequency(results, Result.HOLDS),
                Collections.frequency(results, Result.BROKEN),
                Collections.frequency(results, Result.UNTRIED),
                Collections.frequency(results, Result.ERROR));
        if (results.contains(Result.BROKEN)) {
            return 1;
        }
        return results.contains(Result.ERROR) || !clean ? UNFINISHED : 0;
    }

    private Result report(Assumption assumption) {
        Finding finding;
        try {
            finding = assumption.trial().get();
        } catch (RuntimeException e) {
            finding = new Finding(Result.ERROR, cause(e));
        }
        report.printf("%-8s %s%n", finding.result(), assumption.text());
        if (!finding.detail().isEmpty()) {
            report.printf("%-8s   %s%n", "", finding.detail());
        }
        return finding.result();
    }

    private synchronized boolean remove(ScratchDatabase scratch) {
        if (!removalTried) {
            removalTried = true;
            try {
                scratch.remove().run();
                removed = true;
                errors.println("Removed " + name + ".");
            } catch (RuntimeException e) {
                errors.println("Remove the database " + name + " yourself, since this command could not. " + cause(e));
            }
        }
        return removed;
    }

    /** A driver's own message can hold a secret. */
    private String cause(RuntimeException error) {
        return String.valueOf(
                SourceException.of(error, check.connector().type()::classify).getMessage());
    }
}
