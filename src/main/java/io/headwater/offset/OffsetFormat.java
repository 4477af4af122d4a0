package io.headwater.offset;

import com.fasterxml.jackson.core.type.TypeReference;
import io.headwater.model.OpenTransaction;
import io.headwater.model.Table;
import io.headwater.model.value.Json;
import io.headwater.offset.ReconcileState.Method;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link SplitOffset} as the flat map that Connect stores. Parts that are empty are left out, and times are
 * milliseconds since 1970. Fields that {@link SplitOffset} does not explain under the same name:
 *
 * <ul>
 *   <li>{@code copying}: JSON of each table in a snapshot, with its unread ranges and its count of rows.
 *   <li>{@code waiting}, {@code reconciling}, {@code dropped}: the tables that wait for a snapshot, a reconciliation or
 *       {@code on.drop}, as deflated JSON in Base64.
 *   <li>{@code renamed}: JSON of the former names whose field rules a table keeps.
 *   <li>{@code globs}: present once no glob of {@code fields.include} or {@code key.fields} relies on a database's name.
 *   <li>{@code settings}: fingerprints of the settings that shape records, without secrets.
 *   <li>{@code compared}: when the tables were last compared with their topics.
 *   <li>{@code written}: hashes of the tables that have sent rows. A final {@code *} says that there may be others.
 * </ul>
 */
public final class OffsetFormat {
    private static final long VERSION = 1;

    private static final List<String> FIELDS = List.of(
            "version",
            "position",
            "partial.event",
            "partial.sent",
            "scope",
            "tags",
            "generation",
            "began",
            "renamed",
            "globs",
            "settings",
            "dropped",
            "copying",
            "waiting",
            "waiting.count",
            "reconciling",
            "compared",
            "written",
            "successors",
            "transaction",
            "transaction.time",
            "transaction.rows");

    private record StoredSnapshot(String database, String table, List<String> ranges, long done, long expected) {}

    private record Renamed(Table table, List<Table> from) {}

    private record StoredRequest(Table table, Method method, int mark, long millis) {}

    private OffsetFormat() {}

    /** Connect serializes only a partition's last offset before each commit, so the others are never worked out. */
    public static Map<String, Object> lazily(Supplier<SplitOffset> offset) {
        return new AbstractMap<>() {
            private volatile @Nullable Map<String, Object> fields;

            @Override
            public Set<Map.Entry<String, Object>> entrySet() {
                Map<String, Object> known = fields;
                if (known == null) {
                    known = Collections.unmodifiableMap(write(offset.get()));
                    fields = known;
                }
                return known.entrySet();
            }
        };
    }

    public static Map<String, Object> write(SplitOffset offset) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("version", VERSION);
        fields.put("position", offset.position().text());
        if (offset.partial() != null) {
            fields.put("partial.event", offset.partial().event().text());
            fields.put("partial.sent", (long) offset.partial().sent());
        }
        writeMetadata(offset.metadata(), fields);
        writeSnapshots(offset.snapshots(), fields);
        writeReconciliation(offset.reconciliation(), fields);
        writeTransaction(offset.transaction(), fields);
        if (offset.isDivided()) {
            fields.put("successors", Json.write(offset.successors()));
        }

        return fields;
    }

    private static void writeMetadata(SplitOffset.Metadata metadata, Map<String, Object> fields) {
        fields.put("began", metadata.beganMillis());
        if (metadata.scope() != null) {
            fields.put("scope", metadata.scope());
        }
        if (!metadata.tags().isEmpty()) {
            fields.put("tags", Json.write(metadata.tags()));
        }
        if (metadata.generation() > 0) {
            fields.put("generation", metadata.generation());
        }
        if (!metadata.rules().formerNames().isEmpty()) {
            List<Renamed> renamed = new ArrayList<>();
            metadata.rules().formerNames().forEach((table, names) -> renamed.add(new Renamed(table, names)));
            fields.put("renamed", Json.write(renamed));
        }
        if (metadata.rules().globsChecked()) {
            fields.put("globs", "checked");
        }
        if (!metadata.settings().text().isEmpty()) {
            fields.put("settings", metadata.settings().text());
        }
        if (!metadata.unseenDrops().isEmpty()) {
            fields.put("dropped", OffsetFields.pack(metadata.unseenDrops()));
        }
    }

    private static void writeSnapshots(SnapshotState snapshots, Map<String, Object> fields) {
        if (!snapshots.inProgress().isEmpty()) {
            List<StoredSnapshot> stored = new ArrayList<>();
            snapshots
                    .inProgress()
                    .forEach((table, snapshot) -> stored.add(new StoredSnapshot(
                            table.database(),
                            table.name(),
                            snapshot.ranges(),
                            snapshot.rowsDone(),
                            snapshot.rowsExpected())));
            fields.put("copying", Json.write(stored));
        }
        if (!snapshots.waiting().isEmpty()) {
            fields.put("waiting", OffsetFields.pack(snapshots.waiting()));
            fields.put("waiting.count", (long) snapshots.waiting().size());
        }
    }

    private static void writeReconciliation(ReconcileState state, Map<String, Object> fields) {
        if (!state.pending().isEmpty()) {
            List<StoredRequest> requests = new ArrayList<>();
            state.pending()
                    .forEach((table, request) ->
                            requests.add(new StoredRequest(table, request.method(), request.mark(), request.millis())));
            fields.put("reconciling", OffsetFields.pack(requests));
        }
        if (state.comparedMillis() > 0) {
            fields.put("compared", state.comparedMillis());
        }
        if (!state.written().equals(WrittenTables.UNKNOWN)) {
            fields.put("written", state.written().text());
        }
    }

    private static void writeTransaction(@Nullable OpenTransaction open, Map<String, Object> fields) {
        if (open != null) {
            fields.put("transaction", open.id());
            fields.put("transaction.time", open.commitMillis());
            fields.put("transaction.rows", OffsetFields.pack(open.tables()));
        }
    }

    /** Throws {@link IllegalArgumentException}, with the cause, for what no run of this version could have written. */
    public static SplitOffset read(Map<String, ?> stored) {
        OffsetFields fields = new OffsetFields(stored);
        if (fields.number("version", -1) != VERSION) {
            throw new IllegalArgumentException(
                    "its \"version\" must be " + VERSION + ", and is " + stored.get("version"));
        }
        for (String name : stored.keySet()) {
            if (!FIELDS.contains(name)) {
                throw new IllegalArgumentException("it has the field \"" + name + "\", which is none of " + FIELDS);
            }
        }
        String position = fields.text("position");
        if (position == null || position.isBlank()) {
            throw new IllegalArgumentException("it has no \"position\"");
        }
        String event = fields.text("partial.event");
        return new SplitOffset(
                () -> position,
                event == null ? null : new SplitOffset.Partial(() -> event, (int) fields.number("partial.sent", 0)),
                new SplitOffset.Metadata(
                        fields.text("scope"),
                        fields.json("tags", "[]", new TypeReference<List<String>>() {}),
                        fields.number("generation", 0),
                        fields.number("began", Long.MAX_VALUE),
                        readRules(fields),
                        SettingsHistory.read(fields, "settings"),
                        fields.unpack("dropped", new TypeReference<List<Table>>() {})),
                readSnapshots(fields),
                readReconciliation(fields),
                fields.json("successors", "{}", new TypeReference<Map<String, String>>() {}),
                readTransaction(fields));
    }

    private static @Nullable OpenTransaction readTransaction(OffsetFields fields) {
        String id = fields.text("transaction");
        return id == null
                ? null
                : new OpenTransaction(
                        id,
                        fields.number("transaction.time", 0),
                        fields.unpack("transaction.rows", new TypeReference<List<OpenTransaction.TableRows>>() {}));
    }

    private static RuleHistory readRules(OffsetFields fields) {
        Map<Table, List<Table>> formerNames = new LinkedHashMap<>();
        for (Renamed renamed : fields.json("renamed", "[]", new TypeReference<List<Renamed>>() {})) {
            if (renamed == null
                    || renamed.from == null
                    || Stream.concat(Stream.of(renamed.table), renamed.from.stream())
                            .anyMatch(table -> table == null || table.database() == null || table.name() == null)) {
                throw new IllegalArgumentException("an entry of its \"renamed\" lacks a table or its former names");
            }
            formerNames.put(renamed.table, renamed.from);
        }
        return new RuleHistory(formerNames, fields.text("globs") != null);
    }

    private static SnapshotState readSnapshots(OffsetFields fields) {
        Map<Table, SnapshotState.TableSnapshot> inProgress = new LinkedHashMap<>();
        for (StoredSnapshot snapshot : fields.json("copying", "[]", new TypeReference<List<StoredSnapshot>>() {})) {
            if (Stream.of(snapshot.database, snapshot.table, snapshot.ranges).anyMatch(Objects::isNull)
                    || snapshot.ranges.isEmpty()) {
                throw new IllegalArgumentException("an entry of its \"copying\" lacks the database, table or ranges");
            }
            inProgress.put(
                    new Table(snapshot.database, snapshot.table),
                    new SnapshotState.TableSnapshot(snapshot.ranges, snapshot.done, snapshot.expected));
        }
        return new SnapshotState(fields.unpack("waiting", new TypeReference<List<Table>>() {}), inProgress);
    }

    private static ReconcileState readReconciliation(OffsetFields fields) {
        Map<Table, ReconcileState.Request> pending = new LinkedHashMap<>();
        for (StoredRequest request : fields.unpack("reconciling", new TypeReference<List<StoredRequest>>() {})) {
            pending.put(request.table, new ReconcileState.Request(request.method, request.mark, request.millis));
        }
        String written = fields.text("written");
        return new ReconcileState(
                pending,
                fields.number("compared", 0),
                written == null ? WrittenTables.UNKNOWN : WrittenTables.parse(written));
    }
}
