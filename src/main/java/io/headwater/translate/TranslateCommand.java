package io.headwater.translate;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.command.CommandLine;
import io.headwater.command.ConfigFiles;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;

/** {@code bin/headwater-translate}. */
public final class TranslateCommand {
    private static final String OFFSETS = "--offsets-file";
    private static final String BROKERS = "--bootstrap-server";
    private static final String USAGE = """
            Usage: headwater-translate <other connector's config> [options]

            Prints the Headwater config that writes the same records to the same topics, as JSON for POST /connectors.
            It reads the config of Debezium's MongoDB connector, MongoDB's, Microsoft's Cosmos DB V2 or Neo4j's, as JSON
            or a .properties file. Settings that are not carried over are listed on standard error.

              --offsets-file <file>           where to go on from, as saved from GET /connectors/<name>/offsets
              --bootstrap-server <host:port>  the brokers, for kafka.bootstrap.servers

            Exit status: 0 printed, 1 not printed since it would not be equivalent, 2 the input could not be read.
            """;

    private TranslateCommand() {}

    public static void main(String[] arguments) {
        CommandLine.launch(arguments, USAGE, TranslateCommand::run);
    }

    /** Returns the exit status. */
    static int run(List<String> arguments, PrintStream config, PrintStream messages) {

        try {
            CommandLine line = CommandLine.parse(arguments, Set.of(OFFSETS, BROKERS), USAGE);
            String offsets = line.options().get(OFFSETS);
            return print(
                    new Translator(read(line.config()))
                            .translate(
                                    offsets == null
                                            ? null
                                            : ConfigFiles.json(Path.of(offsets)).toString(),
                                    line.options().get(BROKERS)),
                    config,
                    messages);
        } catch (KafkaException e) {
            messages.println("Nothing was translated. " + e.getMessage());
        } catch (IOException | IllegalArgumentException e) {
            messages.println("Nothing was translated. A file could not be read: " + e);
        }
        return 2;
    }

    /** A worker reads properties as ISO 8859-1, and most other tools as UTF-8. The wrong guess would void a rule. */
    private static Map<String, String> read(Path file) throws IOException {
        Map<String, String> config = ConfigFiles.asWritten(file);
        config.forEach((name, value) -> {
            if (ConfigFiles.isProperties(file) && value.matches("(?s).*[\\xC2-\\xF4][\\x80-\\xBF].*")) {
                throw new ConfigException(name + " has UTF-8 text, which a worker reads from a .properties file as ISO"
                        + " 8859-1. Give the config as GET /connectors/<name> shows it.");
            }
        });
        return config;
    }

    private static int print(Translator.Translated result, PrintStream config, PrintStream messages) {
        list("Not carried over:", result.dropped(), messages);
        if (!result.failures().isEmpty()) {
            list("Nothing was translated, because of:", result.failures(), messages);
            messages.println("Take these out of a copy of the config, translate that, and add what they did by hand.");
            return 1;
        }
        list("Notes:", result.notes(), messages);
        ObjectNode request = new ObjectMapper().createObjectNode().put("name", result.name());
        result.config().forEach(request.putObject("config")::put);
        config.println(request.toPrettyString());
        return 0;
    }

    private static void list(String title, List<String> lines, PrintStream messages) {
        if (!lines.isEmpty()) {
            messages.println(title);
            lines.forEach(line -> messages.println("  " + line));
        }
    }
}
