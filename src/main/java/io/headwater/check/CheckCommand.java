package io.headwater.check;

import io.headwater.command.CommandLine;
import io.headwater.command.ConfigFiles;
import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.spi.DatabaseType;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;

/** {@code bin/headwater-check}. */
public final class CheckCommand {
    private static final String USAGE = """
            Usage: headwater-check <connector's config>
            Tries each assumption that the manual lists for a Cosmos DB account or a Neo4j Enterprise server. It creates
            a database named headwater-check-<random>, writes only there, and removes it, so the config's credentials
            must allow that. The config is JSON, as it is sent to a worker, or a .properties file.
            Exit status: 0 all that were tried hold, 1 one is broken, 2 the check did not finish.
            """;

    private CheckCommand() {}

    public static void main(String[] arguments) {
        CommandLine.launch(arguments, USAGE, CheckCommand::run);
    }

    /** Returns the exit status. */
    public static int run(List<String> arguments, PrintStream report, PrintStream errors) {

        try {
            Map<String, String> config = ConfigFiles.connector(
                    CommandLine.parse(arguments, Set.of(), USAGE).config());
            ServerCheck check =
                    checkOf(config.getOrDefault("connector.class", "").strip());
            return new CheckRun(check, report, errors)
                    .run(settings(check.connector().type(), config));
        } catch (KafkaException e) {
            errors.println("Nothing was checked. " + e.getMessage());
        } catch (IOException e) {
            errors.println("Nothing was checked. The config could not be read: " + e);
        }
        return CheckRun.UNFINISHED;
    }

    private static HeadwaterConfig settings(DatabaseType type, Map<String, String> config) {
        Set<String> ours = ConnectorConfigs.definition(type).names();
        ConfigFiles.requireResolved(
                config,
                name -> ours.contains(name) && name.startsWith(type.dialect().connector() + "."));
        // No record is made, so a config that has only the connection will do.
        config.putIfAbsent("topic.prefix", "check");
        return ConnectorConfigs.parse(type, config);
    }

    private static ServerCheck checkOf(String connectorClass) {
        return ServiceLoader.load(ServerCheck.class).stream()
                .map(ServiceLoader.Provider::get)
                .filter(check -> ConfigFiles.meansClass(
                        connectorClass, check.connector().getClass().getName()))
                .findFirst()
                .orElseThrow(() -> new ConfigException("The config's connector.class must be Headwater's for Cosmos DB"
                        + " or for Neo4j, and is \"" + connectorClass + "\"."));
    }
}
