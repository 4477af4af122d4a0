package io.headwater.connect.validation;

import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import io.headwater.model.SourceException;
import io.headwater.record.config.RecordConfig;
import io.headwater.runtime.schedule.TaskThreads;
import io.headwater.spi.DatabaseType;
import io.headwater.spi.optional.ConfigValidation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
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

/** Finds what is wrong with a config, and reports each fault on the setting that fixes it. */
public final class ConfigValidator {
    /** Two probes must fit into the 90 s that Connect gives a REST request. */
    private static final long PROBE_SECONDS = 40;

    /** No driver's timeout is shorter, so a probe that fails sooner has been refused. */
    private static final Duration SHORTEST_TIMEOUT = Duration.ofSeconds(4);

    /** The kinds of database whose driver a probe has loaded into this JVM. */
    private static final Set<Class<?>> WARM = ConcurrentHashMap.newKeySet();

    private final DatabaseType type;
    private final ConfigDef definition;

    public ConfigValidator(DatabaseType type) {
        this.type = type;
        this.definition = ConnectorConfigs.definition(type);
    }

    /** The settings, or an error with all that can be seen to be wrong without connecting. */
    public HeadwaterConfig settings(Map<String, String> properties) {
        HeadwaterConfig settings = ConnectorConfigs.parse(type, properties);
        List<ConfigProblem> problems = problems(settings);
        // A config that an earlier version accepted is not validated again, and must not go on leaking.
        problems.addAll(PeerSettings.among(properties.keySet(), definition.names(), type));
        if (!problems.isEmpty()) {
            throw new ConfigException(
                    problems.stream().map(ConfigProblem::withSetting).collect(Collectors.joining(" ")));
        }
        return settings;
    }

    /** Never throws, since the worker would answer with HTTP 500 and name no setting. */
    public Config validate(Map<String, String> given) {
        // The worker refuses null values itself, and still asks about the rest.
        Map<String, String> properties = new HashMap<>(given);
        properties.values().removeIf(Objects::isNull);
        Map<String, ConfigValue> values = new LinkedHashMap<>();
        List<ConfigProblem> problems = new ArrayList<>();
        try {
            values.putAll(definition.validateAll(properties));
            problems.addAll(UnknownConfigCheck.among(properties.keySet(), definition.names(), type));
            if (areValid(values)) {
                HeadwaterConfig settings = ConnectorConfigs.parse(type, properties);
                problems.addAll(problems(settings));
                if (problems.isEmpty()) {
                    KafkaProbe kafka = KafkaProbe.start(settings);
                    if (type instanceof ConfigValidation validation) {
                        problems.addAll(probe(validation, settings));
                    }
                    problems.addAll(kafka.problems());
                }
            }
        } catch (RuntimeException | StackOverflowError e) {
            // Its message could quote a secret.
            problems.add(new ConfigProblem(
                    type instanceof ConfigValidation validation ? validation.connectionSetting() : "connector.class",
                    "The settings could not be checked (" + e.getClass().getName() + " in "
                            + Arrays.stream(e.getStackTrace()).limit(3).toList()
                            + "). Remove optional settings to find the cause, and please report it."));
        }
        if (!problems.isEmpty() || !areValid(values)) {
            problems.addAll(unresolved(properties));
        }
        problems.forEach(problem ->
                values.computeIfAbsent(problem.setting(), ConfigValue::new).addErrorMessage(problem.message()));
        return new Config(new ArrayList<>(values.values()));
    }

    private static boolean areValid(Map<String, ConfigValue> values) {
        return values.values().stream().allMatch(value -> value.errorMessages().isEmpty());
    }

    private List<ConfigProblem> problems(HeadwaterConfig settings) {
        List<ConfigProblem> problems = new ArrayList<>(settings.problems());
        // A database's checks read the start, which needs its time or position.
        if (problems.isEmpty() && type instanceof ConfigValidation validation) {
            problems.addAll(validation.check(settings));
        }
        problems.addAll(new RecordConfig(settings).problems());
        problems.addAll(new KafkaConfigCheck(settings).problems());
        problems.addAll(new ReconcileConfigCheck(settings).problems());
        return problems;
    }

    /**
     * A worker's first probe also loads the driver. On a busy machine that can use up any timeout, ours or the driver's,
     * which then says nothing about the database. So a first probe that is slow to fail is repeated.
     */
    private List<ConfigProblem> probe(ConfigValidation validation, HeadwaterConfig settings) {
        boolean cold = !WARM.contains(type.getClass());
        long began = System.nanoTime();
        List<ConfigProblem> problems = probeOnce(validation, settings);
        if (cold && !problems.isEmpty() && System.nanoTime() - began >= SHORTEST_TIMEOUT.toNanos()) {
            problems = probeOnce(validation, settings);
        }
        WARM.add(type.getClass());
        return problems;
    }

    private List<ConfigProblem> probeOnce(ConfigValidation validation, HeadwaterConfig settings) {
        FutureTask<List<ConfigProblem>> probe = new FutureTask<>(() -> validation.probe(settings));
        TaskThreads.daemons("validate").newThread(probe).start();
        String failure;
        try {
            return probe.get(PROBE_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            RuntimeException cause =
                    e.getCause() instanceof RuntimeException thrown ? thrown : new IllegalStateException(e);
            failure = String.valueOf(SourceException.of(cause, type::classify).getMessage());
        } catch (TimeoutException e) {
            failure = "The database did not answer within " + PROBE_SECONDS + " s. Check the address, and that the"
                    + " workers can reach it.";
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            failure = "The check was interrupted. Try again.";
        } finally {
            probe.cancel(true);
        }
        return List.of(new ConfigProblem(validation.connectionSetting(), failure));
    }

    /** The worker has put in what it can by now. Text that only looks like a placeholder passes if nothing else is wrong. */
    private List<ConfigProblem> unresolved(Map<String, String> properties) {
        return definition.names().stream()
                .filter(name -> ConfigTransformer.DEFAULT_PATTERN
                        .matcher(properties.getOrDefault(name, ""))
                        .find())
                .map(
                        name -> new ConfigProblem(
                                name,
                                "The worker has not resolved this placeholder. Name its provider in the worker's config.providers, and check that the variable, or the file and its key, exists."))
                .toList();
    }
}
