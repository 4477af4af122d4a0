package io.headwater.cosmos;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.promises.Table;
import io.headwater.rig.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A container of two partitions. Under the latest-version feed, it deletes as applications do there: by a mark. */
public final class PromisedContainer implements Table {
    private static final Pattern LSN = Pattern.compile("lsn=(\\d+)");

    private final TestAccount account;
    private final TestDatabase database;
    private final String feed;
    private final Map<String, Map<String, Object>> written = new ConcurrentHashMap<>();
    private TestContainer container;

    public PromisedContainer(TestAccount account, String feed) {
        this.account = account;
        this.database = account.newDatabase();
        this.feed = feed;
        this.container = create();
    }

    /** Only the stand-in can be told to give them. */
    PromisedContainer withPreviousImages() {
        container.standIn().withPreviousImages();
        return this;
    }

    @Override
    public Map<String, String> config() {
        return database.config(
                "cosmos.include=rows",
                "discovery.interval=1s",
                "cosmos.feed=" + feed,
                "cosmos.delete.when=" + (isLatest() ? "deleted=true" : ""));
    }

    @Override
    public Map<String, String> configOfOther() {
        database.container("other", 1, "/id").upsert("{'id': 'only'}");
        Map<String, String> config = config();
        config.put("cosmos.include", "other");
        return config;
    }

    /** A delete tells no other fields. */
    @Override
    public Map<String, String> otherKeys() {
        return Map.of("key.fields", "id,shelf", "key.unique", "true");
    }

    @Override
    public String topic(String prefix) {
        return prefix + "." + database.name() + ".rows";
    }

    @Override
    public Set<Limit> limits() {
        return isLatest()
                ? Set.of(
                        Limit.NO_RENAMES,
                        Limit.NO_FILTERS,
                        Limit.FEED_PER_TABLE,
                        Limit.LATEST_VERSION_ONLY,
                        Limit.NO_LOST_POSITIONS,
                        Limit.UNREPORTED_DELETES)
                : Set.of(Limit.NO_RENAMES, Limit.NO_FILTERS, Limit.FEED_PER_TABLE);
    }

    @Override
    public void insert(List<Map<String, Object>> rows) {
        rows.forEach(this::replace);
    }

    @Override
    public void replace(Map<String, Object> row) {
        written.put((String) row.get("name"), row);
        container.upsert(item(row));
    }

    @Override
    public void update(String name, Map<String, Object> fields) {
        Map<String, Object> row = new HashMap<>(written.get(name));
        row.putAll(fields);
        replace(row);
    }

    @Override
    public void delete(String name) {
        ObjectNode item = item(written.remove(name));
        if (isLatest()) {
            container.upsert(item.put("deleted", true));
        } else {
            container.delete(item);
        }
    }

    @Override
    public void purge(List<String> names) {
        names.forEach(name -> container.delete(item(written.remove(name))));
    }

    @Override
    public void drop() {
        container.drop();
        written.clear();
        container = create();
    }

    @Override
    public List<Map<String, Object>> rows() {
        return container.items().stream()
                .filter(item -> !item.has("deleted"))
                .map(item -> Json.MAPPER.convertValue(item, new TypeReference<Map<String, Object>>() {}))
                .toList();
    }

    /** Each container has its own log, so only a write that its feed does not report moves it unseen. */
    @Override
    public Predicate<JsonNode> writeElsewhere() {
        assumeTrue(container.standIn() != null, "needs the stand-in");
        long lsn = container.standIn().advance();
        return offsets -> LSN.matcher(offsets.toString())
                        .results()
                        .filter(found -> Long.parseLong(found.group(1)) >= lsn)
                        .count()
                >= container.standIn().partitionIds().size();
    }

    @Override
    public List<String> losePosition() {
        assumeTrue(container.standIn() != null, "needs the stand-in");
        container.standIn().expireHistory();
        return List.of("no longer reaches back", "on.position.lost");
    }

    /** On the stand-in the connector has a read-only key as well. */
    @Override
    public Object footprint() {
        List<Object> all = new ArrayList<>(container.items());
        account.client().getDatabase(database.name()).readAllContainers().forEach(one -> all.add(one.getId()));
        return all;
    }

    @Override
    public void close() {
        database.close();
    }

    private TestContainer create() {
        return database.container("rows", 2, "/shelf");
    }

    private boolean isLatest() {
        return feed.equals("latest");
    }

    private static ObjectNode item(Map<String, Object> row) {
        String name = (String) row.get("name");
        return Json.MAPPER.<ObjectNode>valueToTree(row).put("id", name).put("shelf", "s" + name.hashCode() % 50);
    }
}
