package io.headwater.config;

import io.headwater.model.Dialect;
import io.headwater.model.Operation;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.types.Password;

/** A connector's parsed settings, with accessors for those that say what to read and how. */
public final class HeadwaterConfig extends AbstractConfig {
    public static final String START_FROM = "start.from";
    public static final String START_TIME = "start.time";
    public static final String START_POSITION = "start.position";
    public static final String UPDATES = "updates";
    public static final String ON_IMAGE_MISSING = "on.image.missing";
    public static final String OPERATIONS = "operations";
    public static final String SNAPSHOT_AGAIN = "snapshot.again";
    public static final String TASK_COUNT = "task.count";
    public static final String TASK_INDEX = "task.index";
    static final String SNAPSHOT_THREADS = "snapshot.threads";
    static final String SNAPSHOT_CHUNK_ROWS = "snapshot.chunk.rows";
    static final String SNAPSHOT_RATE = "snapshot.max.rows.per.second";
    public static final String ON_DROP = "on.drop";
    static final String ON_POSITION_LOST = "on.position.lost";
    static final String RETRY_TIMEOUT = "retry.timeout";
    static final String HEARTBEAT_INTERVAL = "heartbeat.interval";
    static final String POLL_INTERVAL = "poll.interval";
    static final String DISCOVERY_INTERVAL = "discovery.interval";
    static final String QUEUE_MAX_BYTES = "queue.max.bytes";

    enum StartFrom {
        SNAPSHOT,
        NOW,
        EARLIEST,
        TIME,
        POSITION
    }

    public enum Updates {
        WHOLE,
        CHANGES,
        BOTH;

        public boolean hasRow() {
            return this != CHANGES;
        }

        public boolean hasChanges() {
            return this != WHOLE;
        }
    }

    public enum OnImageMissing {
        SEND,
        FAIL
    }

    public enum OnDrop {
        DELETE,
        ANNOUNCE,
        TRUNCATE,
        FAIL
    }

    public enum OnPositionLost {
        FAIL,
        SNAPSHOT
    }

    private final Map<String, Object> defaults;
    private final Dialect dialect;
    private final String connectorName;
    private final Set<String> filteredTables;
    private final Map<Class<?>, Object> shared = new HashMap<>();

    public HeadwaterConfig(
            ConfigDef definition,
            Dialect dialect,
            Function<HeadwaterConfig, Set<String>> filteredTables,
            Map<String, String> properties) {
        super(definition, properties, false);
        this.defaults = definition.defaultValues();
        this.dialect = dialect;
        this.connectorName = properties.getOrDefault("name", "headwater");
        this.filteredTables = filteredTables.apply(this);
    }

    public String connectorName() {
        return connectorName;
    }

    public Dialect dialect() {
        return dialect;
    }

    /** The names of the tables among whose changes the database's own settings choose, so that their topics are logs. */
    public Set<String> filteredTables() {
        return filteredTables;
    }

    /** The one instance of this type that all users of this config share, such as a task's field filters. */
    public synchronized <T> T shared(Class<T> type, Supplier<T> create) {
        // Not computeIfAbsent, since making one may ask for another.
        if (!shared.containsKey(type)) {
            shared.put(type, create.get());
        }
        return type.cast(shared.get(type));
    }

    /** What is wrong with the shared settings taken together. */
    public List<ConfigProblem> problems() {
        ConfigProblems problems = new ConfigProblems();
        StartFrom from = choice(START_FROM, StartFrom.class);
        Map.of(StartFrom.TIME, START_TIME, StartFrom.POSITION, START_POSITION).forEach((start, setting) -> {
            String needs = START_FROM + "=" + EnumValidator.spelling(start);
            if (from == start && text(setting).isEmpty()) {
                problems.add(setting, needs + " needs " + setting + ". Set it, or choose another start.");
            } else if (from != start && !text(setting).isEmpty()) {
                problems.add(setting, setting + " is used only with " + needs + ". Set that, or remove it.");
            }
        });
        return problems.list();
    }

    /** A text setting, where null is empty. */
    public String text(String setting) {
        return Objects.requireNonNullElse(getString(setting), "");
    }

    /** A password setting, where null is empty. */
    public String secret(String setting) {
        Password secret = getPassword(setting);
        return secret == null ? "" : secret.value();
    }

    /** One of the worker's settings, as the connector's own config has it, or empty. */
    public String original(String setting) {
        return Objects.toString(originals().get(setting), "").strip();
    }

    /** Those of these settings that have another value than their default, however that is spelt. */
    public List<String> changed(String... settings) {
        return Stream.of(settings)
                .filter(setting -> !spelling(setting).equals(String.valueOf(defaults.get(setting))))
                .sorted()
                .toList();
    }

    /** A value in lower case, which for a choice is its one spelling. */
    public String spelling(String setting) {
        return Objects.toString(get(setting), "").toLowerCase(Locale.ROOT).replaceAll("[_ ]", "-");
    }

    /** How many tasks the connector has. Known only in a task. */
    public int taskCount() {
        return Integer.parseInt(originals().getOrDefault(TASK_COUNT, "1").toString());
    }

    /** Which of them this is, from zero. Known only in a task. */
    public int taskIndex() {
        return Integer.parseInt(originals().getOrDefault(TASK_INDEX, "0").toString());
    }

    public <E extends Enum<E>> E choice(String setting, Class<E> type) {
        return new EnumValidator<>(type).parse(setting, getString(setting));
    }

    public Duration duration(String setting) {
        return Times.duration(text(setting));
    }

    public Start start() {
        return switch (choice(START_FROM, StartFrom.class)) {
            case SNAPSHOT -> new Start.Snapshot();
            case NOW -> new Start.Now();
            case EARLIEST -> new Start.Earliest();
            case TIME -> new Start.Time(Times.instant(text(START_TIME)));
            case POSITION -> new Start.Pasted(text(START_POSITION));
        };
    }

    public Updates updates() {
        return choice(UPDATES, Updates.class);
    }

    /** Whether the feed's updates and deletes are sent, and must come with the whole old row. */
    public boolean requiresImages() {
        return choice(ON_IMAGE_MISSING, OnImageMissing.class) == OnImageMissing.FAIL
                && !Set.of(Operation.CREATE).containsAll(operations());
    }

    /** The engine filters by these too, so a database need only push down what it can. */
    public Set<Operation> operations() {
        return parseOperations(text(OPERATIONS));
    }

    public static Set<Operation> parseOperations(String text) {
        Set<Operation> operations = EnumSet.noneOf(Operation.class);
        for (String word : Globs.parse(text.toLowerCase(Locale.ROOT)).items()) {
            operations.add(
                    switch (word) {
                        case "create", "insert", "c" -> Operation.CREATE;
                        case "update", "u" -> Operation.UPDATE;
                        case "delete", "d" -> Operation.DELETE;
                        default ->
                            throw new IllegalArgumentException(
                                    "Use any of create, update and delete, separated by commas.");
                    });
        }
        if (operations.isEmpty()) {
            throw new IllegalArgumentException("Name at least one of create, update and delete.");
        }
        return operations;
    }

    public OnDrop onDrop() {
        return choice(ON_DROP, OnDrop.class);
    }

    public OnPositionLost onPositionLost() {
        return choice(ON_POSITION_LOST, OnPositionLost.class);
    }

    public List<SnapshotRequest> snapshotRequests() {
        return SnapshotRequest.parse(text(SNAPSHOT_AGAIN));
    }

    public int snapshotThreads() {
        return getInt(SNAPSHOT_THREADS);
    }

    /** No more than the rate limit allows in a second. */
    public int rowsPerRead() {
        int rate = snapshotRowsPerSecond();
        return Math.min(snapshotChunkRows(), rate > 0 ? rate : Integer.MAX_VALUE);
    }

    public int snapshotChunkRows() {
        return getInt(SNAPSHOT_CHUNK_ROWS);
    }

    public int snapshotRowsPerSecond() {
        return getInt(SNAPSHOT_RATE);
    }

    public Duration retryTimeout() {
        return duration(RETRY_TIMEOUT);
    }

    public Duration heartbeatInterval() {
        return duration(HEARTBEAT_INTERVAL);
    }

    public Duration pollInterval() {
        return duration(POLL_INTERVAL);
    }

    public Duration discoveryInterval() {
        return duration(DISCOVERY_INTERVAL);
    }

    public int queueMaxBytes() {
        return getInt(QUEUE_MAX_BYTES);
    }
}
