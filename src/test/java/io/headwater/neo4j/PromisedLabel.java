package io.headwater.neo4j;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.promises.Table;
import io.headwater.rig.Stack;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The nodes of a label that no other test uses. */
public final class PromisedLabel implements Table {
    private final Neo4jServer neo4j;
    private final String label = Stack.name("Promise");
    private boolean hasFeed = true;

    public PromisedLabel(Neo4jServer neo4j) {
        this.neo4j = neo4j;
        neo4j.run("CREATE CONSTRAINT %1$s FOR (n:%1$s) REQUIRE n.name IS UNIQUE".formatted(label));
    }

    /** As on Community. */
    PromisedLabel withoutFeed() {
        hasFeed = false;
        return this;
    }

    @Override
    public Map<String, String> config() {
        Map<String, String> config = new HashMap<>(neo4j.connection());
        config.put("connector.class", Followed.CONNECTOR);
        config.put("neo4j.select.rows", "(:" + label + ")");
        if (!hasFeed) {
            config.putAll(Map.of("neo4j.feed", "none", "reconcile.interval", "1s"));
        }
        return config;
    }

    @Override
    public Map<String, String> configOfOther() {
        run("CREATE (:Other%s {name: 'only'})", Map.of());
        Map<String, String> config = config();
        config.remove("neo4j.select.rows");
        config.put("neo4j.select.other", "(:Other" + label + ")");
        return config;
    }

    @Override
    public Map<String, String> otherKeys() {
        return Map.of("key.fields", "name", "key.unique", "true");
    }

    @Override
    public Map<String, String> onlyFlagged() {
        return Map.of("neo4j.select.rows", "(:" + label + "{flag: true})");
    }

    @Override
    public Set<Limit> limits() {
        return hasFeed
                ? Set.of(Limit.NO_DROPS, Limit.NO_RENAMES)
                : Set.of(
                        Limit.NO_DROPS,
                        Limit.NO_RENAMES,
                        Limit.NO_FEED,
                        Limit.NO_LOST_POSITIONS,
                        Limit.LATEST_VERSION_ONLY,
                        Limit.UNREPORTED_DELETES);
    }

    @Override
    public String topic(String prefix) {
        return prefix + ".neo4j.rows";
    }

    @Override
    public void insert(List<Map<String, Object>> rows) {
        run("UNWIND $rows AS row CREATE (n:%s) SET n = row", Map.of("rows", rows));
    }

    @Override
    public void replace(Map<String, Object> row) {
        run("MATCH (n:%s {name: $row.name}) SET n = $row", Map.of("row", row));
    }

    @Override
    public void update(String name, Map<String, Object> fields) {
        run("MATCH (n:%s {name: $name}) SET n += $fields", Map.of("name", name, "fields", fields));
    }

    @Override
    public void delete(String name) {
        run("MATCH (n:%s {name: $name}) DELETE n", Map.of("name", name));
    }

    @Override
    public void purge(List<String> names) {
        run("MATCH (n:%s) WHERE n.name IN $names DELETE n", Map.of("names", names));
    }

    @Override
    public List<Map<String, Object>> rows() {
        return neo4j.run("MATCH (n:" + label + ") RETURN properties(n)").stream()
                .map(row -> row.get(0).asMap())
                .toList();
    }

    /** No one else writes meanwhile, so a fresh position is exactly the identifier after this write. */
    @Override
    public Predicate<JsonNode> writeElsewhere() {
        neo4j.run("CREATE (:Elsewhere)");
        String current = neo4j.current();
        return offsets -> offsets.toString().contains(current);
    }

    @Override
    public List<String> losePosition() {
        neo4j.prune();
        return List.of("pruned", "offsets");
    }

    @Override
    public Object footprint() {
        return hasFeed
                ? neo4j.current()
                : neo4j.run("MATCH (n) RETURN properties(n) ORDER BY elementId(n)")
                        .toString();
    }

    @Override
    public void close() {
        run("MATCH (n:%s) DELETE n", Map.of());
        run("MATCH (n:Other%s) DELETE n", Map.of());
        run("DROP CONSTRAINT %s", Map.of());
    }

    private void run(String cypher, Map<String, ?> parameters) {
        neo4j.run(cypher.formatted(label), parameters);
    }
}
