package io.headwater.connect;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.Start;
import io.headwater.model.Change;
import io.headwater.model.Dialect;
import io.headwater.model.Identity;
import io.headwater.model.Operation;
import io.headwater.model.Origin;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.runtime.Batches;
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
import io.headwater.spi.optional.DynamicSplits;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;

/** A database whose rows follow from their numbers, for tests of size. Each table is a split. */
public final class Generated implements DatabaseType {
    public int tables = 1;

    /** Whether all tables are in one split instead. */
    public boolean oneSplit;

    public int rowsInSnapshot;
    public int rowsInFeed;
    public int rowBytes = 100;
    public Function<Integer, Map<String, String>> row = number -> Map.of("name", "row" + number);

    /** Called with the split's name at each poll of its feed. */
    public Consumer<String> onPoll = split -> {};

    public volatile Runnable onListing = () -> {};

    public static Map<String, String> config(String... settings) {
        Map<String, String> config = new HashMap<>(Map.of("name", "generated", "topic.prefix", "t"));
        Stream.of(settings).map(setting -> setting.split("=", 2)).forEach(parts -> config.put(parts[0], parts[1]));
        return config;
    }

    @Override
    public Dialect dialect() {
        return new Dialect("generated", List.of("id"), List.of(), List.of(), false);
    }

    @Override
    public void define(ConfigDef settings) {}

    @Override
    public SourceException classify(RuntimeException error) {
        throw error;
    }

    @Override
    public Database connect(HeadwaterConfig settings, Meters meters) {
        class Fixed implements Database {
            @Override
            public List<Split> splits() {
                onListing.run();
                return oneSplit
                        ? List.of(new Split("t0", null))
                        : tables().stream()
                                .map(table -> new Split(table.name(), table))
                                .toList();
            }

            @Override
            public List<Table> tables() {
                return IntStream.range(0, tables)
                        .mapToObj(i -> new Table("db", "t" + i))
                        .toList();
            }

            @Override
            public boolean owns(String split, Table table) {
                return oneSplit || split.equals(table.name());
            }

            @Override
            public SplitSource open(String split) {
                return new Source(split);
            }

            @Override
            public void close() {}
        }
        class Dynamic extends Fixed implements DynamicSplits {
            @Override
            public Split splitOf(Table table) {
                throw new UnsupportedOperationException();
            }

            @Override
            public Position beforeDrop() {
                throw new UnsupportedOperationException();
            }

            @Override
            public Optional<Split> ofDroppedTable(String split) {
                return Optional.empty();
            }

            @Override
            public boolean isPastDrop(String position) {
                return true;
            }

            @Override
            public boolean createdAfter(String split, Instant connectorBegan) {
                return false;
            }

            @Override
            public Instant lastCreationBy(Instant time) {
                return Instant.EPOCH;
            }
        }
        return oneSplit ? new Fixed() : new Dynamic();
    }

    private final class Source implements SplitSource {
        private final String split;

        Source(String split) {
            this.split = split;
        }

        @Override
        public Position start(Start start) {
            return at(0);
        }

        @Override
        public Feed openFeed(String position) {
            return new Feed() {
                int next = Integer.parseInt(position);

                @Override
                public Batch poll(int maxBytes) {
                    onPoll.accept(split);
                    List<Event> events = new ArrayList<>();
                    for (int left = Math.max(1, maxBytes / rowBytes); left > 0 && next < rowsInFeed; left--) {
                        Change change = change(new Table("db", split), Operation.CREATE, rowsInSnapshot + next++);
                        events.add(new Event.Write(at(next), List.of(change)));
                    }
                    return new Batch(events, at(next), next == rowsInFeed, Batches.readUpTo(events), false);
                }

                @Override
                public void close() {}
            };
        }

        @Override
        public List<Value> sample(Table table, int rows) {
            return List.of(value(row.apply(0)));
        }

        @Override
        public SnapshotPlan plan(Table table, int ranges) {
            return new SnapshotPlan(List.of("0"), rowsInSnapshot);
        }

        @Override
        public Chunk read(Table table, String range, String position, int maxRows, int maxBytes) {
            int from = Integer.parseInt(range);
            int to = Math.min(rowsInSnapshot, from + maxRows);
            return new Chunk(
                    IntStream.range(from, to)
                            .mapToObj(i -> new Chunk.Row(change(table, Operation.READ, i), at(i + 1)))
                            .toList(),
                    to == rowsInSnapshot ? null : at(to),
                    end -> true);
        }
    }

    private Change change(Table table, Operation operation, int number) {
        return new Change(
                table,
                operation,
                Identity.of(Integer.toString(number)),
                value(Map.of()),
                null,
                value(row.apply(number)),
                null,
                new Origin(0, null, List.of()),
                rowBytes);
    }

    private static Position at(int number) {
        return () -> Integer.toString(number);
    }

    private static Value value(Map<String, String> fields) {
        return visitor -> {
            visitor.beginObject();
            fields.forEach((name, text) -> {
                if (visitor.field(name)) {
                    visitor.text(text);
                }
            });
            visitor.endObject();
        };
    }
}
