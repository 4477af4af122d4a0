package io.headwater.cosmos.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.UUID;

/** A container's items and partitions. Tests may write here directly, which spares the SDK's round trips. */
public final class Container {
    private static final int MAX_ITEM_BYTES = 2 * 1024 * 1024;

    final Database database;
    final String name;
    final String rid;
    final KeyPaths key;
    final Partitions partitions;
    private volatile long modified = Instant.now().getEpochSecond();
    private final Map<String, Version> items = new HashMap<>();
    private final NavigableSet<Version> expiring = new TreeSet<>(
            Comparator.<Version>comparingLong(version -> version.expiresAt).thenComparing(Version.ORDER));
    private long sequence;
    private Integer defaultTtl;
    boolean allVersions = true;
    boolean previousImages;
    boolean emptyPages;
    boolean cutsTransactions;
    boolean contentPath = true;
    String sessionTokenFormat = "%d:-1#%d";
    private long lag;
    private int laggingReads;

    Container(Database database, String name, String rid, int partitionCount, KeyPaths key) {
        this.database = database;
        this.name = name;
        this.rid = rid;
        this.key = key;
        this.partitions = new Partitions(partitionCount, key.hashVersion());
    }

    public String name() {
        return name;
    }

    /** Switches time to live on: -1 lets only items with a {@code ttl} of their own expire. */
    public synchronized Container defaultTtl(int seconds) {
        defaultTtl = seconds;
        return this;
    }

    /** As in an account without continuous backup: the all-versions feed is refused, and no history is kept. */
    public synchronized Container withoutAllVersions() {
        allVersions = false;
        return this;
    }

    /** Adds {@code previous} to the all-versions feed, which the service does for some accounts only. */
    public synchronized Container withPreviousImages() {
        previousImages = true;
        return this;
    }

    /** Lets a page cover one LSN only, so that it is empty, with more to come, where that LSN has nothing to report. */
    public synchronized Container withEmptyPages() {
        emptyPages = true;
        return this;
    }

    /** Lets a page end inside a transaction, which the service's documentation rules out. */
    public synchronized Container withCutTransactions() {
        cutsTransactions = true;
        return this;
    }

    /** Leaves out the header {@code x-ms-content-path}, which the service is not known to send. */
    public synchronized Container withoutContentPath() {
        contentPath = false;
        return this;
    }

    /** How a feed's reply spells its partition's id and newest LSN; empty for no session token. */
    public synchronized Container withSessionTokens(String format) {
        sessionTokenFormat = format;
        return this;
    }

    /** Lets a replica that lacks the last transactions answer the next reads of a feed. */
    public synchronized void lag(long transactions, int reads) {
        lag = transactions;
        laggingReads = reads;
    }

    /** Changes the container's definition, which moves its time. */
    public void edit() throws InterruptedException {
        awaitNextSecond();
        modified = Instant.now().getEpochSecond();
    }

    /** The service's times are whole seconds. */
    static void awaitNextSecond() throws InterruptedException {
        Thread.sleep(1010 - System.currentTimeMillis() % 1000);
    }

    /** The transactions that the next read does not see. */
    long takeLag() {
        if (laggingReads == 0) {
            return 0;
        }
        laggingReads--;
        return lag;
    }

    /** Takes over a deleted container's items, with their times, under new LSNs. */
    synchronized void restoreFrom(Container deleted) {
        for (Version old : deleted.items.values()) {
            Version restored =
                    commit(List.of(Write.upsert(Json.read(old.json)))).get(0);
            restored.json = old.json;
            restored.seconds = old.seconds;
        }
    }

    /** Stores an item as {@code identity}, but serves it with these bytes as its first members, valid or not. */
    public synchronized void upsertRaw(JsonNode identity, byte[] members) {
        Version version = commit(List.of(Write.upsert(identity))).get(0);
        ByteArrayOutputStream json = new ByteArrayOutputStream();
        json.write('{');
        json.writeBytes(members);
        json.write(',');
        json.write(version.json, 1, version.json.length - 1);
        version.json = json.toByteArray();
    }

    public void upsert(String json) {
        upsert(Json.read(json.getBytes(UTF_8)));
    }

    public void upsert(JsonNode item) {
        transact(List.of(Write.upsert(item)));
    }

    /** Deletes the item that has this one's id and partition key. */
    public void delete(JsonNode item) {
        transact(List.of(Write.delete(item)));
    }

    /** Applies all the writes under one LSN, or none. They must share a partition key. */
    public void transact(List<Write> writes) {
        commit(writes);
    }

    /** The present items, with their system properties. */
    public synchronized List<ObjectNode> items() {
        return items.values().stream()
                .map(version -> (ObjectNode) Json.read(version.json))
                .toList();
    }

    /** The ids of the physical partitions, in the order of their ranges. */
    public synchronized List<String> partitionIds() {
        return partitions.live.stream()
                .map(partition -> String.valueOf(partition.id))
                .toList();
    }

    /** Halves a physical partition. Both children go on from its LSN. */
    public synchronized void split(int index) {
        partitions.split(index);
    }

    /** Joins a physical partition with the next. The result goes on from the higher LSN. */
    public synchronized void merge(int index) {
        partitions.merge(index);
    }

    /** Moves every partition past the highest LSN with no change to report, and returns the new LSN. */
    public synchronized long advance() {
        long next = partitions.live.stream()
                        .mapToLong(partition -> partition.lsn)
                        .max()
                        .orElseThrow()
                + 1;
        partitions.live.forEach(partition -> partition.lsn = next);
        return next;
    }

    /** Lets the all-versions feed's retention pass for all that has been written. */
    public synchronized void expireHistory() {
        for (Partition partition : partitions.live) {
            partition.history.clear();
            partition.retainedAfter = partition.lsn;
        }
    }

    synchronized List<Version> commit(List<Write> writes) {
        JsonNode partitionKey = key.valuesOf(writes.get(0).item());
        String canonical = KeyPaths.canonical(partitionKey);
        check(writes, canonical);
        String hash = key.hash(partitionKey);
        Partition partition = partitions.holding(hash);
        partition.lsn++;
        List<Version> versions = new ArrayList<>();
        for (Write write : writes) {
            Version version = new Version(partition.lsn, ++sequence);
            version.seconds = Instant.now().getEpochSecond();
            version.id = write.id();
            version.partitionKey = partitionKey;
            version.hash = hash;
            version.expired = write.kind() == Write.Kind.EXPIRE;
            store(canonical + write.id(), write, version, partition);
            versions.add(version);
        }
        return versions;
    }

    private void check(List<Write> writes, String partitionKey) {
        Map<String, Boolean> exists = new HashMap<>();
        for (Write write : writes) {
            if (!KeyPaths.canonical(key.valuesOf(write.item())).equals(partitionKey)) {
                throw new Refusal(400, 1001, "The partition key of the item doesn't match that of the request.");
            }
            if (Json.write(write.item()).length > MAX_ITEM_BYTES) {
                throw new Refusal(413, 0, "Request size is too large.");
            }
            boolean found = exists.getOrDefault(write.id(), items.containsKey(partitionKey + write.id()));
            if (found && write.kind() == Write.Kind.CREATE) {
                throw new Refusal(409, 0, "Entity with the specified id already exists in the system.");
            }
            if (!found && (write.removes() || write.kind() == Write.Kind.REPLACE)) {
                throw notFound();
            }
            exists.put(write.id(), !write.removes());
        }
    }

    private void store(String identity, Write write, Version version, Partition partition) {
        Version old = items.remove(identity);
        if (old != null) {
            partition.latest.remove(old);
            expiring.remove(old);
            version.previousLsn = old.lsn;
            version.previous = previousImages ? old.json : null;
        }
        if (!write.removes()) {
            version.json = Json.write(withSystemProperties(write.item(), identity, version));
            items.put(identity, version);
            partition.latest.add(version);
            int ttl = defaultTtl == null ? -1 : write.item().path("ttl").asInt(defaultTtl);
            if (ttl > 0) {
                version.expiresAt = version.seconds + ttl;
                expiring.add(version);
            }
        }
        if (allVersions) {
            partition.history.add(version);
        }
    }

    private ObjectNode withSystemProperties(ObjectNode item, String identity, Version version) {
        String itemRid = Database.itemRid(rid, identity.hashCode());
        ObjectNode stored = Json.object().setAll(item);
        return stored.put("_rid", itemRid)
                .put("_self", self() + "docs/" + itemRid + "/")
                .put("_etag", "\"" + new UUID(version.seconds, version.sequence) + "\"")
                .put("_attachments", "attachments/")
                .put("_ts", version.seconds);
    }

    synchronized Version read(JsonNode partitionKey, String id) {
        Version version = items.get(KeyPaths.canonical(partitionKey) + id);
        if (version == null) {
            throw notFound();
        }
        return version;
    }

    synchronized void purgeExpired() {
        while (!expiring.isEmpty()
                && expiring.first().expiresAt <= Instant.now().getEpochSecond()) {
            Version due = expiring.first();
            commit(List.of(new Write(Write.Kind.EXPIRE, key.item(due.partitionKey, due.id))));
        }
    }

    boolean isAt(String databaseNameOrRid, String nameOrRid) {
        return database.isNamed(databaseNameOrRid) && (name.equals(nameOrRid) || rid.equals(nameOrRid));
    }

    synchronized ObjectNode describe() {
        ObjectNode description = Json.object()
                .put("id", name)
                .put("_rid", rid)
                .put("_self", self())
                .put("_etag", "\"" + rid + "\"")
                .put("_ts", modified);
        if (defaultTtl != null) {
            description.put("defaultTtl", defaultTtl);
        }
        return description.set("partitionKey", key.describe());
    }

    private String self() {
        return "dbs/" + database.rid + "/colls/" + rid + "/";
    }

    private static Refusal notFound() {
        return new Refusal(404, 0, "Entity with the specified id does not exist in the system.");
    }
}
