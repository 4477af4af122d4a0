package io.headwater.engine;

import io.headwater.engine.config.Problem;
import io.headwater.engine.config.RecordSettings;
import io.headwater.engine.config.Settings;
import io.headwater.engine.read.Threads;
import io.headwater.engine.source.DatabaseType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigTransformer;
import org.apache.kafka.common.config.ConfigValue;

/** Finds what is wrong with a config, and reports each fault on the setting that mends it. */
final class Validation {
    private static final long PROBE_SECONDS = 15;

    private final DatabaseType type;
    private final ConfigDef definition;

    Validation(DatabaseType type) {
        this.type = type;
        this.definition = Settings.definition(type);
    }

    /** The settings, or an error with all that can be seen to be wrong without connecting. */
    Settings settings(Map<String, String> properties) {
        Settings settings = new Settings(type, properties);
        List<Problem> problems = problems(settings);
        // A config that an earlier version accepted is not validated again, and must not go on leaking.
        problems.addAll(PeerSettings.among(properties.keySet(), definition.names()));
        if (!problems.isEmpty()) {
            throw new ConfigException(problems.stream()
                    .map(problem -> problem.setting() + ": " + problem.message())
                    .collect(Collectors.joining(" ")));
        }
        return settings;
    }

    Config validate(Map<String, String> properties) {
        Map<String, ConfigValue> values = new LinkedHashMap<>(definition.validateAll(properties));
        List<Problem> problems = new ArrayList<>(Misnamed.among(properties.keySet(), definition.names(), type));
        boolean parses =
                values.values().stream().allMatch(value -> value.errorMessages().isEmpty());
        if (parses) {
            Settings settings = new Settings(type, properties);
            problems.addAll(problems(settings));
            if (problems.isEmpty()) {
                problems.addAll(probe(settings));
            }
        }
        if (!parses || !problems.isEmpty()) {
            problems.addAll(unresolved(properties));
        }
        problems.forEach(problem ->
                values.computeIfAbsent(problem.setting(), ConfigValue::new).addErrorMessage(problem.message()));
        return new Config(new ArrayList<>(values.values()));
    }

    private List<Problem> problems(Settings settings) {
        List<Problem> problems = new ArrayList<>(settings.problems());
        problems.addAll(new RecordSettings(settings).problems());
        problems.addAll(type.check(settings));
        return problems;
    }

    private List<Problem> probe(Settings settings) {
        FutureTask<List<Problem>> probe = new FutureTask<>(() -> type.probe(settings));
        Threads.daemons("validate").newThread(probe).start();
        String failure;
        try {
            return probe.get(PROBE_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            RuntimeException cause =
                    e.getCause() instanceof RuntimeException thrown ? thrown : new IllegalStateException(e);
            failure = String.valueOf(type.meaning(cause).getMessage());
        } catch (TimeoutException e) {
            failure = "The database did not answer within " + PROBE_SECONDS + " s. Check the address, and that the"
                    + " workers can reach it.";
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            failure = "The check was interrupted. Try again.";
        } finally {
            probe.cancel(true);
        }
        return List.of(new Problem(type.connectionSetting(), failure));
    }

    /** The worker has put in what it can by now. Text that only looks like a placeholder passes if nothing else is wrong. */
    private List<Problem> unresolved(Map<String, String> properties) {
        return definition.names().stream()
                .filter(name -> properties.get(name) != null
                        && ConfigTransformer.DEFAULT_PATTERN
                                .matcher(properties.get(name))
                                .find())
                .map(
                        name -> new Problem(
                                name,
                                "The worker has not resolved this placeholder. Name its provider in the worker's config.providers, and check that the variable, or the file and its key, exists."))
                .toList();
    }
}
