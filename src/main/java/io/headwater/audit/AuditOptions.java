package io.headwater.audit;

import io.headwater.command.CommandLine;
import io.headwater.config.Times;
import io.headwater.model.SourceException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The command line. */
record AuditOptions(
        Path connector,
        @Nullable String brokers,
        @Nullable Path client,
        @Nullable String offsetsTopic,
        @Nullable Path offsetsFile,
        Duration maxLag) {
    static final String USAGE = """
            Usage: headwater-audit <connector's config> [options]
            Replays the connector's topics, and lists each key that is missing, extra or differing against the database.
            The config is JSON, as it is sent to a worker, or a .properties file.
              --bootstrap-server <host:port>  the brokers (default: the config's kafka.* settings)
              --command-config <file>         Kafka client properties, such as those for TLS and SASL
              --wait <duration>               how long a difference may be the connector's lag (default 10s)
              --offsets-topic <name>          where typed schemas are stored (default: any topic with "offset" in its name)
              --offsets-file <file>           the same, as saved from GET /connectors/<name>/offsets
            Exit status: 0 equal, 1 different, 2 not compared.
            """;
    private static final Set<String> NAMES =
            Set.of("--bootstrap-server", "--command-config", "--wait", "--offsets-topic", "--offsets-file");

    static AuditOptions parse(List<String> arguments) {
        CommandLine line = CommandLine.parse(arguments, NAMES, USAGE);
        Map<String, String> named = line.options();
        return new AuditOptions(
                line.config(),
                named.get("--bootstrap-server"),
                path(named.get("--command-config")),
                named.get("--offsets-topic"),
                path(named.get("--offsets-file")),
                maxLag(named.getOrDefault("--wait", "10s")));
    }

    private static @Nullable Path path(@Nullable String text) {
        return text == null ? null : Path.of(text);
    }

    private static Duration maxLag(String text) {
        try {
            return Times.duration(text);
        } catch (IllegalArgumentException e) {
            throw SourceException.fatal("--wait: " + e.getMessage());
        }
    }
}
