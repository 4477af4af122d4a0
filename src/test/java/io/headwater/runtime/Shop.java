package io.headwater.runtime;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.Start;
import io.headwater.config.TableMatcher;
import io.headwater.model.Change;
import io.headwater.model.Dialect;
import io.headwater.model.Identity;
import io.headwater.model.Operation;
import io.headwater.model.Origin;
import io.headwater.model.ShapingRule;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
import io.headwater.spi.Batch;
import io.headwater.spi.Chunk;
import io.headwater.spi.Database;
import io.headwater.spi.DatabaseType;
import io.headwater.spi.Event;
import io.headwater.spi.Feed;
import io.headwater.spi.Meters;
import io.headwater.spi.Position;
import io.headwater.spi.SnapshotPlan;
import io.headwater.spi.Split;
import io.headwater.spi.SplitSource;
import io.headwater.spi.optional.DroppableTables;
import io.headwater.spi.optional.IncompleteFeed;
import io.headwater.spi.optional.ShapingSettings;
import io.headwater.spi.optional.TableScope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.config.ConfigDef;

/**
 * A database in memory for changes of settings. Unlike the {@link Model}, it lists only the tables that exist and that
 * the user may see, gives old rows, and has a filter of its own.
 */
final class Shop implements DatabaseType {
    static final String TABLES = "shop.tables";
    static final String REGION = "shop.region";

    /** With neither row, a drop. */
    private record Entry(Table table, Map<String, Object> before, Map<String, Object> after) {}

    final Set<String> hidden = new HashSet<>();

    /** By snapshots and comparisons. */
    int rowsRead;

    Optional<Duration> defaultReconcileInterval = Optional.empty();
    boolean feedMissesWrites;

    private final Map<Table, TreeMap<Long, Map<String, Object>>> tables = new LinkedHashMap<>();
    private final List<Entry> log = new ArrayList<>();
    private int oldest;

    static Table table(String name) {
        return new Table("db", name);
    }

    void put(String table, long id, String region) {
        long version = log.size();
        Map<String, Object> row = new TreeMap<>(
                Map.of("id", id, "code", "c" + id, "region", region, "email", "e" + version, "born", 1900 + version));
        log.add(new Entry(
                table(table),
                tables.computeIfAbsent(table(table), absent -> new TreeMap<>()).put(id, row),
                row));
    }

    /** Even ids are in the east. */
    void fill(String table, int rows) {
        for (int id = 0; id < rows; id++) {
            put(table, id, id % 2 == 0 ? "east" : "west");
        }
    }

    void remove(String table, long id) {
        Map<String, Object> row = rows(table(table)).remove(id);
        if (row != null) {
            log.add(new Entry(table(table), row, null));
        }
    }

    void drop(String table) {
        if (tables.remove(table(table)) != null) {
            log.add(new Entry(table(table), null, null));
        }
    }

    void loseLog() {
        oldest = log.size();
    }

    int position() {
        return log.size();
    }

    NavigableMap<Long, Map<String, Object>> rows(Table table) {
        return tables.getOrDefault(table, new TreeMap<>());
    }

    @Override
    public Dialect dialect() {
        return new Dialect("shop", List.of("id"), List.of("id"), List.of(), false);
    }

    @Override
    public void define(ConfigDef settings) {
        settings.define(TABLES, ConfigDef.Type.STRING, "*", ConfigDef.Importance.HIGH, "The captured tables.")
                .define(REGION, ConfigDef.Type.STRING, "", ConfigDef.Importance.HIGH, "The only region to send.");
    }

    @Override
    public SourceException classify(RuntimeException error) {
        throw error;
    }

    @Override
    public Database connect(HeadwaterConfig settings, Meters meters) {
        return new Client(settings.text(TABLES), settings.text(REGION));
    }

    private final class Client
            implements Database, TableScope, ShapingSettings, DroppableTables, IncompleteFeed, SplitSource {
        private final String scope;
        private final TableMatcher captured;
        private final String region;

        Client(String scope, String region) {
            this.scope = scope;
            this.captured = TableMatcher.parse(scope);
            this.region = region;
        }

        @Override
        public Optional<Duration> defaultReconcileInterval() {
            return defaultReconcileInterval;
        }

        @Override
        public boolean missesWrites() {
            return feedMissesWrites;
        }

        @Override
        public List<Split> splits() {
            return List.of(new Split("all", null));
        }

        @Override
        public List<Table> tables() {
            return tables.keySet().stream().filter(this::isReadable).toList();
        }

        @Override
        public boolean isGone(Table table) {
            return isReadable(table) && !tables.containsKey(table);
        }

        private boolean isReadable(Table table) {
            return captured.matches(table) && !hidden.contains(table.name());
        }

        @Override
        public boolean owns(String split, Table table) {
            return true;
        }

        @Override
        public SplitSource open(String split) {
            return this;
        }

        @Override
        public String scope() {
            return scope;
        }

        @Override
        public boolean covers(String stored, Table table) {
            return TableMatcher.parse(stored).matches(table);
        }

        @Override
        public List<ShapingRule> shapingRules() {
            return region.isEmpty() ? List.of() : List.of(ShapingRule.ofRows(REGION, "", region));
        }

        @Override
        public Position start(Start start) {
            return at(log.size());
        }

        @Override
        public Feed openFeed(String position) {
            return new Feed() {
                int next = Integer.parseInt(position);

                @Override
                public Batch poll(int maxBytes) {
                    if (next < oldest) {
                        throw SourceException.positionLost("The log is shorter.");
                    }
                    List<Event> events = new ArrayList<>();
                    while (next < log.size()) {
                        events.add(event(log.get(next++), at(next)));
                    }
                    events.removeIf(Objects::isNull);
                    return new Batch(events, at(next), true, Batches.readUpTo(events), false);
                }

                @Override
                public void close() {}
            };
        }

        private Event event(Entry entry, Position position) {
            if (!isReadable(entry.table)) {
                return null;
            }
            if (entry.before == null && entry.after == null) {
                return new Event.Drop(position, entry.table, 0);
            }
            Map<String, Object> before = shows(entry.before) ? entry.before : null;
            Map<String, Object> after = shows(entry.after) ? entry.after : null;
            Operation operation =
                    after == null ? Operation.DELETE : before == null ? Operation.CREATE : Operation.UPDATE;
            return before == null && after == null
                    ? null
                    : new Event.Write(position, List.of(change(entry.table, operation, before, after)));
        }

        private boolean shows(Map<String, Object> row) {
            return row != null && (region.isEmpty() || region.equals(row.get("region")));
        }

        @Override
        public List<Value> sample(Table table, int rows) {
            return rows(table).values().stream().map(Shop::value).toList();
        }

        @Override
        public SnapshotPlan plan(Table table, int ranges) {
            return new SnapshotPlan(List.of("0"), -1);
        }

        @Override
        public Chunk read(Table table, String range, String position, int maxRows, int maxBytes) {
            List<Chunk.Row> found = rows(table).tailMap(Long.parseLong(range)).values().stream()
                    .filter(this::shows)
                    .limit(maxRows)
                    .map(row -> new Chunk.Row(change(table, Operation.READ, null, row), at((Long) row.get("id") + 1)))
                    .toList();
            rowsRead += found.size();
            int readAt = log.size();
            return new Chunk(
                    found,
                    found.size() < maxRows ? null : found.get(maxRows - 1).rest(),
                    end -> Integer.parseInt(end.text()) >= readAt);
        }

        @Override
        public void close() {}
    }

    private static Position at(long number) {
        return () -> Long.toString(number);
    }

    private static Change change(
            Table table, Operation operation, Map<String, Object> before, Map<String, Object> after) {
        Object id = (after == null ? before : after).get("id");
        return new Change(
                table,
                operation,
                Identity.of(id.toString()),
                value(Map.of("id", id)),
                value(before),
                value(after),
                null,
                new Origin(0, null, List.of()),
                1);
    }

    private static Value value(Map<String, Object> row) {
        return row == null
                ? null
                : Tree.asValue(new Tree.Fields(List.copyOf(row.keySet()), new ArrayList<>(row.values())));
    }
}
