package io.headwater.audit;

import io.headwater.command.CommandLine;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;

/** {@code bin/headwater-audit}. */
public final class AuditCommand {
    private AuditCommand() {}

    public static void main(String[] arguments) {
        CommandLine.launch(arguments, AuditOptions.USAGE, AuditCommand::run);
    }

    /** Returns 0 if the topics equal the database, 1 if they differ, and 2 if they could not be compared. */
    static int run(List<String> arguments, PrintStream report, PrintStream progress) {

        try {
            AuditOptions options = AuditOptions.parse(arguments);
            return new Audit(options, AuditedConnector.read(options), new Progress(progress)).run(report) ? 0 : 1;
        } catch (KafkaException e) {
            progress.println("Nothing was compared. " + e.getMessage());
        } catch (IOException | UncheckedIOException e) {
            progress.println("Nothing was compared. A file could not be read or written: " + e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException | Error e) {
            // Left to the JVM, this would end with the status of a difference.
            progress.println("Nothing was compared. Unexpected " + e.getClass().getName() + ":");
            Stream.of(e.getStackTrace()).forEach(frame -> progress.println("\tat " + frame));
        }
        return 2;
    }
}
