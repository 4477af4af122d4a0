package io.headwater.runtime.reconcile;

import io.headwater.model.Change;
import io.headwater.model.Identity;
import io.headwater.model.Operation;
import io.headwater.model.Origin;
import io.headwater.model.Table;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
import io.headwater.offset.ReconcileState;
import io.headwater.runtime.SchemaLoader;
import io.headwater.runtime.emit.Repair;
import io.headwater.spi.Database;
import io.headwater.spi.optional.IdentityDecoder;
import io.headwater.spi.optional.RowLookup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Turns stale rows into deletes, and looks them up first where the database can. Runs in the background. */
final class StaleRowDeletes {
    private static final Value NO_FIELDS = Tree.object();

    /** @param found those of the rows that the table has after all: a scan beside writes can miss one */
    record Deletes(ReconcileTarget target, List<Repair> repairs, List<Change> found) {}

    private final Database database;
    private final SchemaLoader schemas;
    private final Map<Table, Function<Identity, Value>> decoders = new HashMap<>();

    StaleRowDeletes(Database database, SchemaLoader schemas) {
        this.database = database;
        this.schemas = schemas;
    }

    List<Deletes> of(List<TopicScan.StaleRow> rows) {
        Origin origin = new Origin(System.currentTimeMillis(), null, List.of());
        Map<ReconcileTarget, List<Repair>> byTarget = new LinkedHashMap<>();
        for (TopicScan.StaleRow stale : rows) {
            byTarget.computeIfAbsent(stale.target(), target -> new ArrayList<>())
                    .add(delete(stale, origin));
        }
        List<Deletes> deletes = new ArrayList<>();
        byTarget.forEach((target, repairs) -> {
            schemas.prepare(target.split().source, target.table(), Stream::empty);
            deletes.add(new Deletes(target, repairs, lookUp(target, repairs)));
        });
        return deletes;
    }

    /** A cleared row is deleted even if a row of its identity exists again, since that one is yet to be sent. */
    private static List<Change> lookUp(ReconcileTarget target, List<Repair> repairs) {
        List<Change> known = repairs.stream()
                .map(Repair::change)
                .filter(change -> !change.identityFields().equals(NO_FIELDS))
                .toList();
        return target.request().method() != ReconcileState.Method.CLEAR
                        && target.split().source instanceof RowLookup lookup
                ? lookup.readAgain(target.table(), known)
                : List.of();
    }

    private Repair delete(TopicScan.StaleRow stale, Origin origin) {
        Table table = stale.target().table();
        Identity identity = stale.row().identity();
        Change change = new Change(
                table,
                Operation.DELETE,
                identity == null ? Identity.UNKNOWN : identity,
                identity == null ? NO_FIELDS : identityFields(table, identity),
                null,
                null,
                null,
                origin,
                0);
        return new Repair(change, stale.row().key(), List.of(stale.partition()));
    }

    private Value identityFields(Table table, Identity identity) {
        try {
            return database instanceof IdentityDecoder decoder
                    ? decoders.computeIfAbsent(table, decoder::identityFields).apply(identity)
                    : NO_FIELDS;
        } catch (IllegalArgumentException notAnIdentity) {
            return NO_FIELDS;
        }
    }
}
