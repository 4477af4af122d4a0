package io.headwater.runtime;

import io.headwater.config.Start;
import io.headwater.model.Change;
import io.headwater.model.Delta;
import io.headwater.model.Identity;
import io.headwater.model.Operation;
import io.headwater.model.Origin;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.spi.Batch;
import io.headwater.spi.Chunk;
import io.headwater.spi.Event;
import io.headwater.spi.Feed;
import io.headwater.spi.Position;
import io.headwater.spi.SnapshotPlan;
import io.headwater.spi.SplitSource;
import io.headwater.spi.optional.Divisible;
import io.headwater.spi.optional.RowLookup;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;

/** A split of the {@link Model}, as awkward as the engine's contract allows: reads lag, tear and fail. */
class ModelSource implements SplitSource, Divisible {
    static final class WithLookup extends ModelSource implements RowLookup {
        WithLookup(ModelType type, String split, Predicate<Table> captures, boolean sendsChanges) {
            super(type, split, captures, sendsChanges);
        }

        @Override
        public List<Change> readAgain(Table table, List<Change> rows) {
            return lookUp(table, rows);
        }
    }

    private record At(int lsn) implements Position {
        @Override
        public String text() {
            return Integer.toString(lsn);
        }
    }

    private final ModelType type;
    private final Model model;
    private final Random random;
    private final String prefix;
    private final int from;
    private final int to;
    private final Predicate<Table> captures;
    private final boolean sendsChanges;
    private int returned;

    ModelSource(ModelType type, String split, Predicate<Table> captures, boolean sendsChanges) {
        String[] parts = split.split(":", 3);
        this.type = type;
        this.model = type.model();
        this.random = type.random();
        this.prefix = parts[0];
        this.from = Integer.parseInt(parts[1]);
        this.to = Integer.parseInt(parts[2]);
        this.captures = captures;
        this.sendsChanges = sendsChanges;
    }

    @Override
    public Position start(Start start) {
        return new At(model.log.size());
    }

    @Override
    public List<Value> sample(Table table, int rows) {
        return List.of(value(Map.of("version", 0L, "x", 0L, "y", 0L)));
    }

    @Override
    public Feed openFeed(String position) {
        return new Feed() {
            int lsn = Integer.parseInt(position);

            @Override
            public Batch poll(int maxBytes) {
                if (lsn < model.oldest) {
                    throw SourceException.positionLost("The model's log is shorter.");
                }
                List<Event> events = new ArrayList<>();
                for (int left = random.nextInt(5); left > 0 && lsn < model.log.size(); left--) {
                    event(++lsn).ifPresent(events::add);
                }
                failSometimes();
                returned = Math.max(returned, lsn);
                boolean atEnd = lsn == model.log.size();
                // A feed may learn only later that a transaction has ended.
                boolean unsure = model.transactionOf.containsKey(lsn) && !events.isEmpty() && random.nextBoolean();
                return new Batch(
                        events, new At(lsn), atEnd, atEnd ? Batch.CAUGHT_UP : 0, unsure || model.isMidTransaction(lsn));
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public Map<String, Position> successors(Position position) {
        int middle = (from + to) / 2;
        return type.divides() && to - from > 2 && random.nextInt(8) == 0
                ? Map.of(prefix + ":" + from + ":" + middle, position, prefix + ":" + middle + ":" + to, position)
                : Map.of();
    }

    private Optional<Event> event(int lsn) {
        Model.Entry entry = model.log.get(lsn - 1);
        List<Change> changes = new ArrayList<>();
        if (model.scenario.reports() == Model.Reports.NOTHING) {
            return Optional.empty();
        } else if (entry instanceof Model.Restore restore) {
            return Optional.<Event>of(new Event.Recreate(new At(lsn), restore.table()))
                    .filter(event -> captures.test(restore.table()));
        } else if (entry instanceof Model.Gap gap) {
            return Optional.<Event>of(new Event.Gap(new At(lsn), gap.table(), "The log has a gap."))
                    .filter(event -> captures.test(gap.table()));
        } else if (entry instanceof Model.Rekey rekey) {
            return Optional.<Event>of(new Event.Rekey(new At(lsn), rekey.table(), "was sharded"))
                    .filter(event -> captures.test(rekey.table()));
        } else if (entry instanceof Model.Drop drop) {
            return Optional.<Event>of(new Event.Drop(new At(lsn), drop.table(), 0))
                    .filter(event -> captures.test(drop.table()));
        } else if (entry instanceof Model.Rename rename) {
            boolean leaves = captures.test(rename.from());
            boolean arrives = captures.test(rename.to());
            return Optional.<Event>of(
                            new Event.Rename(new At(lsn), rename.from(), rename.to(), leaves, arrives, true, 0))
                    .filter(event -> leaves || arrives);
        } else if (entry instanceof Model.Put put) {
            changes.add(change(put.key(), put.operation(), put.fields(), null, lsn));
        } else if (entry instanceof Model.Remove remove) {
            changes.add(change(remove.key(), Operation.DELETE, null, null, lsn));
        } else if (entry instanceof Model.Move move) {
            changes.add(change(move.from(), Operation.DELETE, null, null, lsn));
            changes.add(change(move.to(), Operation.CREATE, move.fields(), null, lsn));
        } else if (entry instanceof Model.Patch patch) {
            changes.add(
                    sendsChanges
                            ? change(
                                    patch.key(),
                                    Operation.UPDATE,
                                    null,
                                    new Delta(List.of(), List.of(), List.of()),
                                    lsn)
                            : change(
                                    patch.key(),
                                    Operation.UPDATE,
                                    model.states.get(lsn).get(patch.key()),
                                    null,
                                    lsn));
        }
        changes.removeIf(change -> !captures.test(change.table()) || id(change) < from || id(change) >= to);
        changes.removeIf(change ->
                change.operation() == Operation.DELETE && model.scenario.reports() == Model.Reports.NO_DELETES);
        return changes.isEmpty() ? Optional.empty() : Optional.of(new Event.Write(new At(lsn), changes));
    }

    @Override
    public SnapshotPlan plan(Table table, int ranges) {
        int middle = from + 1 + random.nextInt(to - from - 1);
        return new SnapshotPlan(
                ranges > 1 ? List.of(from + "-" + middle, middle + "-" + to) : List.of(from + "-" + to), -1);
    }

    @Override
    public Chunk read(Table table, String range, String position, int maxRows, int maxBytes) {
        failSometimes();
        String[] bounds = range.split("-", 2);
        int end = Integer.parseInt(bounds[1]);
        int lsn = Math.max(returned, Integer.parseInt(position));
        List<Chunk.Row> rows = new ArrayList<>();
        for (int id = Integer.parseInt(bounds[0]); id < end && rows.size() < maxRows; id++) {
            lsn = later(lsn);
            Model.Key key = new Model.Key(table, id);
            String rest = (id + 1) + "-" + end;
            if (model.states.get(lsn).containsKey(key)) {
                rows.add(new Chunk.Row(
                        change(key, Operation.READ, model.states.get(lsn).get(key), null, lsn), () -> rest));
            }
        }
        int newest = lsn;
        return new Chunk(
                rows, rows.size() < maxRows ? null : rows.get(rows.size() - 1).rest(), at -> ((At) at).lsn() >= newest);
    }

    List<Change> lookUp(Table table, List<Change> rows) {
        failSometimes();
        int lsn = later(returned);
        return rows.stream()
                .map(row -> new Model.Key(table, id(row)))
                .filter(model.states.get(lsn)::containsKey)
                .map(key -> change(key, Operation.READ, model.states.get(lsn).get(key), null, lsn))
                .toList();
    }

    private int later(int lsn) {
        type.meanwhile().run();
        return lsn + random.nextInt(model.log.size() - lsn + 1);
    }

    private void failSometimes() {
        if (random.nextInt(15) == 0) {
            throw SourceException.outage("The model is down.");
        }
    }

    private static int id(Change change) {
        return Model.idOf(change.identity().parts().get(0));
    }

    private Change change(Model.Key key, Operation operation, Map<String, Long> after, Delta delta, int lsn) {
        return new Change(
                key.table(),
                operation,
                Identity.of(model.identity(key, lsn)),
                value(Map.of()),
                null,
                after == null ? null : value(after),
                delta,
                new Origin(
                        0,
                        operation == Operation.READ ? null : Objects.toString(model.transactionOf.get(lsn), null),
                        List.of((long) lsn, operation == Operation.READ ? 1L : 0L)),
                1);
    }

    private static Value value(Map<String, Long> fields) {
        return visitor -> {
            visitor.beginObject();
            new TreeMap<>(fields).forEach((name, number) -> {
                if (!visitor.field(name)) {
                    return;
                }
                if (name.startsWith(Model.RARE) && number % 2 == 1) {
                    visitor.text(number.toString());
                } else {
                    visitor.integer(number);
                }
            });
            visitor.endObject();
        };
    }
}
