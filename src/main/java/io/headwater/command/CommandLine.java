package io.headwater.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.model.SourceException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.logging.LogManager;

/** The arguments of a command that takes one connector's config, and options with values. */
public record CommandLine(Path config, Map<String, String> options) {
    public static CommandLine parse(List<String> arguments, Set<String> names, String usage) {
        Map<String, String> named = new HashMap<>();
        List<String> files = new ArrayList<>();
        for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
            String argument = rest.next();
            String[] parts = argument.split("=", 2);
            if (!argument.startsWith("-")) {
                files.add(argument);
            } else if (!names.contains(parts[0])) {
                throw SourceException.fatal("There is no option " + parts[0] + ".\n" + usage);
            } else if (parts.length == 1 && !rest.hasNext()) {
                throw SourceException.fatal(argument + " needs a value.\n" + usage);
            } else {
                named.put(parts[0], parts.length == 2 ? parts[1] : rest.next());
            }
        }
        if (files.size() != 1) {
            throw SourceException.fatal("Give one connector's config.\n" + usage);
        }
        return new CommandLine(Path.of(files.get(0)), named);
    }

    /** A command's work, which returns the exit status. */
    public interface Command {
        int run(List<String> arguments, PrintStream out, PrintStream errors);
    }

    /** Runs a command and exits, or prints its usage if the arguments ask for that. */
    public static void launch(String[] arguments, String usage, Command command) {
        // The Neo4j driver logs through java.util.logging.
        LogManager.getLogManager().reset();
        PrintStream out = new PrintStream(System.out, true, UTF_8);
        List<String> given = List.of(arguments);
        if (given.contains("--help") || given.contains("-h")) {
            out.print(usage);
        } else {
            System.exit(command.run(given, out, System.err));
        }
    }
}
