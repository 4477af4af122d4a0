package io.headwater.offset;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.headwater.model.Table;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** A {@link SplitOffset} as the flat map that Connect stores. Parts that are empty are left out. */
public final class OffsetFormat {
    private static final long VERSION = 1;
    private static final ObjectMapper JSON = new ObjectMapper();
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
            "copying",
            "waiting",
            "waiting.count",
            "successors");

    private record StoredSnapshot(String database, String table, List<String> ranges, long done, long expected) {}

    private record Renamed(Table table, List<Table> from) {}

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
        try {
            writeMetadata(offset.metadata(), fields);
            writeSnapshots(offset.snapshots(), fields);
            if (offset.isDivided()) {
                fields.put("successors", JSON.writeValueAsString(offset.successors()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return fields;
    }

    private static void writeMetadata(SplitOffset.Metadata metadata, Map<String, Object> fields) throws IOException {
        fields.put("began", metadata.beganMillis());
        if (metadata.scope() != null) {
            fields.put("scope", metadata.scope());
        }
        if (!metadata.tags().isEmpty()) {
            fields.put("tags", JSON.writeValueAsString(metadata.tags()));
        }
        if (metadata.generation() > 0) {
            fields.put("generation", metadata.generation());
        }
        if (!metadata.rules().formerNames().isEmpty()) {
            List<Renamed> renamed = new ArrayList<>();
            metadata.rules().formerNames().forEach((table, names) -> renamed.add(new Renamed(table, names)));
            fields.put("renamed", JSON.writeValueAsString(renamed));
        }
        if (metadata.rules().globsChecked()) {
            fields.put("globs", "checked");
        }
    }

    private static void writeSnapshots(SnapshotState snapshots, Map<String, Object> fields) throws IOException {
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
            fields.put("copying", JSON.writeValueAsString(stored));
        }
        if (!snapshots.waiting().isEmpty()) {
            // The one part that grows with the database: deflated, it takes a few bytes a table.
            ByteArrayOutputStream packed = new ByteArrayOutputStream();
            JSON.writeValue(new DeflaterOutputStream(packed), snapshots.waiting());
            fields.put("waiting", Base64.getEncoder().encodeToString(packed.toByteArray()));
            fields.put("waiting.count", (long) snapshots.waiting().size());
        }
    }

    /** Throws {@link IllegalArgumentException}, with the cause, for what no run of this version could have written. */
    public static SplitOffset read(Map<String, ?> fields) {
        if (number(fields, "version", -1) != VERSION) {
            throw new IllegalArgumentException(
                    "its \"version\" must be " + VERSION + ", and is " + fields.get("version"));
        }
        for (String name : fields.keySet()) {
            if (!FIELDS.contains(name)) {
                throw new IllegalArgumentException("it has the field \"" + name + "\", which is none of " + FIELDS);
            }
        }
        String position = text(fields, "position");
        if (position == null || position.isBlank()) {
            throw new IllegalArgumentException("it has no \"position\"");
        }
        String event = text(fields, "partial.event");
        return new SplitOffset(
                () -> position,
                event == null ? null : new SplitOffset.Partial(() -> event, (int) number(fields, "partial.sent", 0)),
                new SplitOffset.Metadata(
                        text(fields, "scope"),
                        json(fields, "tags", "[]", new TypeReference<List<String>>() {}),
                        number(fields, "generation", 0),
                        number(fields, "began", Long.MAX_VALUE),
                        readRules(fields)),
                readSnapshots(fields),
                json(fields, "successors", "{}", new TypeReference<Map<String, String>>() {}));
    }

    private static RuleHistory readRules(Map<String, ?> fields) {
        Map<Table, List<Table>> formerNames = new LinkedHashMap<>();
        for (Renamed renamed : json(fields, "renamed", "[]", new TypeReference<List<Renamed>>() {})) {
            if (renamed == null
                    || renamed.from == null
                    || Stream.concat(Stream.of(renamed.table), renamed.from.stream())
                            .anyMatch(table -> table == null || table.database() == null || table.name() == null)) {
                throw new IllegalArgumentException("an entry of its \"renamed\" lacks a table or its former names");
            }
            formerNames.put(renamed.table, renamed.from);
        }
        return new RuleHistory(formerNames, text(fields, "globs") != null);
    }

    private static SnapshotState readSnapshots(Map<String, ?> fields) {
        Map<Table, SnapshotState.TableSnapshot> inProgress = new LinkedHashMap<>();
        for (StoredSnapshot snapshot : json(fields, "copying", "[]", new TypeReference<List<StoredSnapshot>>() {})) {
            if (Stream.of(snapshot.database, snapshot.table, snapshot.ranges).anyMatch(Objects::isNull)
                    || snapshot.ranges.isEmpty()) {
                throw new IllegalArgumentException("an entry of its \"copying\" lacks the database, table or ranges");
            }
            inProgress.put(
                    new Table(snapshot.database, snapshot.table),
                    new SnapshotState.TableSnapshot(snapshot.ranges, snapshot.done, snapshot.expected));
        }
        String packed = text(fields, "waiting");
        if (packed == null) {
            return new SnapshotState(List.of(), inProgress);
        }
        try (InputStream in = new InflaterInputStream(
                new ByteArrayInputStream(Base64.getDecoder().decode(packed)))) {
            return new SnapshotState(JSON.readValue(in, new TypeReference<List<Table>>() {}), inProgress);
        } catch (IOException | IllegalArgumentException e) {
            throw new IllegalArgumentException("its \"waiting\" is damaged", e);
        }
    }

    private static <T> T json(Map<String, ?> fields, String name, String absent, TypeReference<T> type) {
        try {
            return Optional.ofNullable(JSON.readValue(Objects.requireNonNullElse(text(fields, name), absent), type))
                    .orElseThrow(() -> new IOException("null"));
        } catch (IOException e) {
            throw new IllegalArgumentException("its \"" + name + "\" is damaged", e);
        }
    }

    private static @Nullable String text(Map<String, ?> fields, String name) {
        Object value = fields.get(name);
        if (value == null || value instanceof String) {
            return (String) value;
        }
        throw new IllegalArgumentException("its \"" + name + "\" must be text");
    }

    private static long number(Map<String, ?> fields, String name, long absent) {
        Object value = fields.get(name);
        if (value == null) {
            return absent;
        }
        if (value instanceof Number number) {
            return number.longValue();
        }
        throw new IllegalArgumentException("its \"" + name + "\" must be a number");
    }
}
