package io.headwater.neo4j.client;

import io.headwater.neo4j.config.Selection;
import io.headwater.neo4j.value.Entity;
import io.headwater.spi.PageSize;
import java.util.List;
import java.util.Map;

/** Reads entities as they are now, by their element ids. */
public final class Neo4jLookup {
    public record Wanted(EntityKind kind, String id) {
        public static Wanted of(Entity entity) {
            return new Wanted(EntityKind.of(entity), entity.id());
        }
    }

    private final List<String> ends;
    private final PageSize pageSize = Neo4jConnection.pageSize();

    public Neo4jLookup(List<Selection> selections) {
        ends = selections.stream()
                .flatMap(selection -> selection.endProperties().stream())
                .distinct()
                .toList();
    }

    /**
     * Puts those that still exist into {@code found}, in order and up to about {@code maxBytes}.
     *
     * @return how many of the entities were looked for, at least one
     */
    public int find(
            Neo4jConnection.ReadTransaction tx, List<Wanted> entities, Map<String, Entity> found, int maxBytes) {
        int done = 0;
        for (long bytes = 0; done < entities.size() && bytes < maxBytes; ) {
            EntityKind kind = entities.get(done).kind;
            List<String> ids = entities.subList(done, entities.size()).stream()
                    .limit(pageSize.limit())
                    .takeWhile(entity -> entity.kind == kind)
                    .map(Wanted::id)
                    .toList();
            Neo4jConnection.ResultPage<EntityKind.FoundEntity> page = tx.page(
                    query(kind),
                    Map.of("ids", ids, "ends", ends),
                    row -> kind.decode(row, ends),
                    EntityKind.FoundEntity::bytes,
                    maxBytes);
            pageSize.adapt(page.rows().size(), page.bytes(), maxBytes);
            page.rows().forEach(row -> found.put(row.entity().id(), row.entity()));
            bytes += page.bytes();
            done += page.cut()
                    ? ids.indexOf(page.rows()
                                    .get(page.rows().size() - 1)
                                    .entity()
                                    .id())
                            + 1
                    : ids.size();
        }
        return done;
    }

    public static String query(EntityKind kind) {
        return "UNWIND range(0, size($ids) - 1) AS i MATCH %s WHERE elementId(e) = $ids[i] %s ORDER BY i"
                .formatted(kind.path, kind.returning);
    }
}
