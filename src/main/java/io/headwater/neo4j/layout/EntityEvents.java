package io.headwater.neo4j.layout;

import io.headwater.neo4j.value.Entity;
import io.headwater.neo4j.value.KeyConstraints;
import io.headwater.neo4j.value.Neo4jEvent;
import io.headwater.neo4j.value.Neo4jRow;
import io.headwater.neo4j.value.Projection;
import io.headwater.neo4j.value.RowStates;
import io.headwater.spi.layout.SchemaPool;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;
import org.neo4j.driver.Value;
import org.neo4j.driver.Values;

/** Makes the {@code event} of a change event: the entity, its keys, and its state before and after. */
record EntityEvents(SchemaPool pool, PayloadValues values, ShownProperties shown) {
    private static final Schema LABELS =
            SchemaBuilder.array(Schema.STRING_SCHEMA).build();
    private static final Schema WRAPPED_PROPERTIES =
            SchemaBuilder.map(Schema.STRING_SCHEMA, PayloadValues.WRAPPER).build();

    private record EntityState(List<String> labels, Map<String, Object> properties) {}

    SchemaAndValue of(RowStates rows) {
        Neo4jRow was = rows.was();
        Neo4jRow is = rows.is();
        Neo4jRow row = Objects.requireNonNull(was == null ? is : was);
        Entity entity = row.entity();
        Projection names = row.projection();
        Value reported = reported(rows, entity);
        Entity.Relationship relationship = entity.relationship();
        Map<String, SchemaAndValue> fields =
                head(entity.id(), relationship == null, was == null ? "CREATE" : is == null ? "DELETE" : "UPDATE");
        if (relationship == null) {
            Map<String, List<Map<String, Value>>> keys = reported.isNull()
                    ? rows.keys().ofNode(entity.labels(), entity.properties()::get)
                    : reportedByLabel(reported.get("keys"));
            fields.put("labels", labels(entity.labels()));
            fields.put("keys", keysByLabel(keys, ofLabel -> shown.ownKeys(names.own(), ofLabel)));
        } else {
            List<Map<String, Value>> keys = reported.isNull()
                    ? rows.keys().ofRelationship(relationship.type(), entity.properties()::get)
                    : reportedKeys(reported.get("keys"));
            fields.put("type", text(relationship.type()));
            fields.put("start", end("start", relationship.start(), names.start(), reported, rows.keys()));
            fields.put("end", end("end", relationship.end(), names.end(), reported, rows.keys()));
            fields.put("keys", keys(shown.ownKeys(names.own(), keys)));
        }
        EntityState before = was == null ? null : new EntityState(was.entity().labels(), shown.of(was));
        EntityState after = is == null ? null : new EntityState(is.entity().labels(), shown.of(is));
        fields.put(
                "state",
                entity.partial() && before != null && after != null
                        ? states(relationship == null, minus(before, after), minus(after, before))
                        : states(relationship == null, before, after));
        return pool.struct(false, fields);
    }

    /** The delete of an entity of which only the element id is left. A relationship's begins with 5, a node's with 4. */
    SchemaAndValue deleteOf(String elementId) {
        boolean node = !elementId.startsWith("5:");
        Map<String, SchemaAndValue> fields = head(elementId, node, "DELETE");
        if (node) {
            fields.put("labels", labels(List.of()));
        } else {
            fields.put("type", text(""));
            fields.put("start", end("", List.of(), pool.struct(true, Map.of())));
            fields.put("end", end("", List.of(), pool.struct(true, Map.of())));
        }
        fields.put("keys", node ? pool.struct(true, Map.of()) : keys(List.of()));
        fields.put("state", states(node, new EntityState(List.of(), Map.of()), null));
        return pool.struct(false, fields);
    }

    private static Map<String, SchemaAndValue> head(String elementId, boolean node, String operation) {
        Map<String, SchemaAndValue> fields = new LinkedHashMap<>();
        fields.put("elementId", text(elementId));
        fields.put("eventType", text(node ? "NODE" : "RELATIONSHIP"));
        fields.put("operation", text(operation));
        return fields;
    }

    /**
     * What the feed says of this entity's keys, or the null value where the constraints must tell. An entity that an
     * update brings into its table is created as it is afterwards, and the feed's keys are from before.
     */
    private static Value reported(RowStates rows, Entity entity) {
        Neo4jEvent event = rows.event();
        return event == null || !event.elementId().equals(entity.id()) || (rows.was() == null && event.before() != null)
                ? Values.NULL
                : event.details();
    }

    private SchemaAndValue end(
            String side, Entity.Endpoint end, Projection.Names names, Value reported, KeyConstraints constraints) {
        Map<String, List<Map<String, Value>>> keys = reported.isNull()
                ? constraints.ofNode(end.labels(), name -> end.known().getOrDefault(name, Values.NULL))
                : reportedByLabel(reported.get(side).get("keys"));
        return end(end.id(), end.labels(), keysByLabel(keys, ofLabel -> shown.endKeys("_" + side, names, ofLabel)));
    }

    private SchemaAndValue end(String elementId, List<String> labels, SchemaAndValue keys) {
        Map<String, SchemaAndValue> fields = new LinkedHashMap<>();
        fields.put("elementId", text(elementId));
        fields.put("labels", labels(labels));
        fields.put("keys", keys);
        return pool.struct(false, fields);
    }

    private static Map<String, List<Map<String, Value>>> reportedByLabel(Value keys) {
        return keys.isNull() ? Map.of() : keys.asMap(EntityEvents::reportedKeys);
    }

    private static List<Map<String, Value>> reportedKeys(Value keys) {
        return keys.isNull() ? List.of() : keys.asList(key -> key.asMap(value -> value));
    }

    private SchemaAndValue keysByLabel(
            Map<String, List<Map<String, Value>>> byLabel,
            Function<List<Map<String, Value>>, List<Map<String, Object>>> rules) {
        Map<String, SchemaAndValue> fields = new TreeMap<>();
        byLabel.forEach((label, keys) -> {
            List<Map<String, Object>> kept = rules.apply(keys);
            if (!kept.isEmpty()) {
                fields.put(label, keys(kept));
            }
        });
        return pool.struct(true, fields);
    }

    /** An array's items share one schema, so each key has null for the properties of the others. */
    private SchemaAndValue keys(List<Map<String, Object>> keys) {
        List<Map<String, SchemaAndValue>> converted =
                keys.stream().map(this::converted).toList();
        Map<String, SchemaAndValue> blank = new LinkedHashMap<>();
        converted.forEach(key -> key.forEach((name, value) -> blank.putIfAbsent(name, blank(value))));
        List<Object> items = new ArrayList<>();
        for (Map<String, SchemaAndValue> key : converted) {
            Map<String, SchemaAndValue> fields = new LinkedHashMap<>(blank);
            fields.putAll(key);
            items.add(pool.struct(true, fields).value());
        }
        return pool.array(true, pool.struct(true, blank).schema(), items);
    }

    /** A DIFF update shows only what differs. Its entities here also hold their keys and all their labels. */
    private static EntityState minus(EntityState state, EntityState other) {
        Map<String, Object> properties = new LinkedHashMap<>(state.properties);
        properties.entrySet().removeIf(own -> Objects.deepEquals(own.getValue(), other.properties.get(own.getKey())));
        Set<String> shared = Set.copyOf(other.labels);
        return new EntityState(
                state.labels.stream().filter(label -> !shared.contains(label)).toList(), properties);
    }

    private SchemaAndValue states(boolean node, @Nullable EntityState before, @Nullable EntityState after) {
        Map<String, SchemaAndValue> old = converted(before == null ? Map.of() : before.properties);
        Map<String, SchemaAndValue> now = converted(after == null ? Map.of() : after.properties);
        Map<String, SchemaAndValue> fields = new LinkedHashMap<>();
        fields.put("before", state(node, before, properties(old, now)));
        fields.put("after", state(node, after, properties(now, old)));
        return pool.struct(false, fields);
    }

    private SchemaAndValue state(boolean node, @Nullable EntityState state, SchemaAndValue properties) {
        Map<String, SchemaAndValue> fields = new LinkedHashMap<>();
        if (node) {
            fields.put("labels", labels(state == null ? List.of() : state.labels));
        }
        fields.put("properties", properties);
        SchemaAndValue struct = pool.struct(true, fields);
        return state == null ? blank(struct) : struct;
    }

    /**
     * In the compact mode both sides have the same fields. A property that changes its type, which stops Neo4j's
     * connector, keeps on each side the type that it has there.
     */
    private SchemaAndValue properties(Map<String, SchemaAndValue> own, Map<String, SchemaAndValue> otherSide) {
        if (values.extended()) {
            Map<String, Object> wrapped = new LinkedHashMap<>();
            own.forEach((name, value) -> wrapped.put(name, value.value()));
            return new SchemaAndValue(WRAPPED_PROPERTIES, wrapped);
        }
        Map<String, SchemaAndValue> fields = new TreeMap<>(own);
        otherSide.forEach((name, value) -> fields.putIfAbsent(name, blank(value)));
        return pool.struct(false, fields);
    }

    private Map<String, SchemaAndValue> converted(Map<String, Object> properties) {
        Map<String, SchemaAndValue> converted = new LinkedHashMap<>();
        properties.forEach((name, value) -> converted.put(name, values.of(value)));
        return converted;
    }

    private static SchemaAndValue blank(SchemaAndValue value) {
        return new SchemaAndValue(value.schema(), null);
    }

    private static SchemaAndValue labels(List<String> labels) {
        return new SchemaAndValue(LABELS, labels);
    }

    static SchemaAndValue text(String text) {
        return new SchemaAndValue(Schema.STRING_SCHEMA, text);
    }
}
