package io.headwater.config;

import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.ConfigDef;

/** The settings that let a connector read its own topics, and say how it keeps them equal to the database. */
public record ReconcileConfig(HeadwaterConfig config) {
    public static final String KAFKA_PREFIX = "kafka.";
    public static final String BOOTSTRAP_SERVERS = "kafka.bootstrap.servers";
    public static final String INTERVAL = "reconcile.interval";
    public static final String ON_STALE_ROWS = "on.stale.rows";

    private static final Set<String> NEVER = Set.of("off", "never", "none", "false");
    private static final Set<String> CONNECTION = Set.of(
            "bootstrap.servers",
            "client.dns.lookup",
            "client.id",
            "client.rack",
            "connections.max.idle.ms",
            "request.timeout.ms",
            "security.protocol",
            "socket.connection.setup.timeout.ms",
            "socket.connection.setup.timeout.max.ms");

    private static final String RUNS_A_PROGRAM = "sasl.kerberos.kinit.cmd";

    /** Empty turns the check of host names off. Any other setting that is empty counts as not given. */
    private static final String HOST_NAME_CHECK = "kafka.ssl.endpoint.identification.algorithm";

    enum OnStaleRows {
        DELETE,
        KEEP
    }

    public static void define(ConfigDef definition) {
        ConfigGroup group = new ConfigGroup(definition, "Reconciliation")
                .text(BOOTSTRAP_SERVERS, "", HIGH, "Kafka brokers")
                .doc(
                        "The brokers that the worker writes to. They let the connector read its own topics, and so delete rows that the database no longer has. Kafka's `security.protocol`, `sasl.*` and `ssl.*` go under `kafka.` too.")
                .text(INTERVAL, "", MEDIUM, "Interval")
                .valid(new ParsingValidator("a duration, such as 30s or 24h, or off", ReconcileConfig::parseInterval))
                .doc(
                        "How often each table is compared with its topic, and the differences are sent. By default only where the feed misses changes: see the database's page.")
                .choice(ON_STALE_ROWS, OnStaleRows.DELETE, LOW, "When a topic has stale rows")
                .doc(
                        "`delete` removes rows that a new snapshot did not find, or stops the task if it cannot. `keep` leaves them, and turns all reconciliation off.");
        // Only a declared password is hidden in the replies of validation.
        ConsumerConfig.configDef().configKeys().values().stream()
                .filter(key -> key.type == ConfigDef.Type.PASSWORD)
                .map(key -> key.name)
                .sorted()
                .forEach(name -> group.password(KAFKA_PREFIX + name, null, LOW, "Kafka's " + name)
                        .doc("As `" + name + "` of a Kafka client."));
    }

    /** Whether this is one of Kafka's connection or security settings, behind {@code kafka.}. */
    public static boolean isKafkaSetting(String setting) {
        String name = setting.startsWith(KAFKA_PREFIX) ? setting.substring(KAFKA_PREFIX.length()) : "";
        return CONNECTION.contains(name)
                || ((name.startsWith("sasl.") || name.startsWith("ssl."))
                        && ConsumerConfig.configNames().contains(name)
                        && !name.equals(RUNS_A_PROGRAM));
    }

    public boolean readsTopics() {
        return !config.text(BOOTSTRAP_SERVERS).isEmpty();
    }

    public Map<String, Object> kafkaConnection() {
        Map<String, Object> connection = new HashMap<>();
        config.originals().forEach((setting, value) -> {
            if (value != null
                    && isKafkaSetting(setting)
                    && (!value.toString().isBlank() || setting.equals(HOST_NAME_CHECK))) {
                connection.put(setting.substring(KAFKA_PREFIX.length()), value);
            }
        });
        connection.computeIfPresent(
                "sasl.mechanism", (name, value) -> value.toString().toUpperCase(Locale.ROOT));
        List<String> servers = List.of(config.text(BOOTSTRAP_SERVERS).split("[\\s,]+"));
        connection.put(
                "bootstrap.servers",
                servers.stream().filter(server -> !server.isEmpty()).toList());
        return connection;
    }

    public boolean keepsStaleRows() {
        return config.choice(ON_STALE_ROWS, OnStaleRows.class) == OnStaleRows.KEEP;
    }

    /** Whether the user has said how often tables are compared, or that they never are. */
    public boolean hasInterval() {
        return !config.text(INTERVAL).isEmpty();
    }

    /** Empty if tables are never compared. */
    public Optional<Duration> interval(Optional<Duration> databasesDefault) {
        return hasInterval() ? parseInterval(config.text(INTERVAL)) : databasesDefault;
    }

    /** Each setting that rules comparisons out, with its fix as a clause. */
    public List<ConfigProblem> obstaclesToComparing() {
        ConfigProblems obstacles = new ConfigProblems();
        obstacles.addIf(!readsTopics(), BOOTSTRAP_SERVERS, "set kafka.bootstrap.servers to the worker's brokers");
        obstacles.addIf(keepsStaleRows(), ON_STALE_ROWS, "remove on.stale.rows=keep");
        obstacles.addIf(interval(Optional.of(Duration.ZERO)).isEmpty(), INTERVAL, "give reconcile.interval a duration");
        return obstacles.list();
    }

    /** Whether transforms lie between the connector and Kafka, and may change its topics, keys or values. */
    public boolean hasTransforms() {
        return !config.originalsStrings().getOrDefault("transforms", "").isBlank();
    }

    /** The settings of the transforms and their predicates, in order of name. */
    public Map<String, String> transformSettings() {
        Map<String, String> settings = new TreeMap<>(config.originalsStrings());
        settings.keySet().removeIf(name -> !name.startsWith("transforms") && !name.startsWith("predicates"));
        return settings;
    }

    private static Optional<Duration> parseInterval(String text) {
        return text.isEmpty() || NEVER.contains(text.toLowerCase(Locale.ROOT))
                ? Optional.empty()
                : Optional.of(Times.duration(text));
    }
}
