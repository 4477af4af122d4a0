package io.headwater.neo4j.value;

import io.headwater.model.Change;
import io.headwater.model.Delta;
import io.headwater.model.Identity;
import io.headwater.model.Operation;
import io.headwater.model.Origin;
import io.headwater.model.Table;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
import io.headwater.model.value.Visitor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.neo4j.driver.Values;

/** An entity as its table shows it: properties beside {@code _id} and {@code _labels}, or its type and ends. */
public record Neo4jRow(Entity entity, Projection projection) implements Value {
    public static final String ID = "_id";
    public static final String LABELS = "_labels";
    public static final String START = "_start";
    public static final String END = "_end";
    private static final Pattern RESERVED = Pattern.compile("_++(id|labels|type|start|end)");

    /** What is left of a row when only its identity is known. */
    public static Value identity(String id) {
        return Tree.object(ID, id);
    }

    /** Throws {@link IllegalArgumentException} unless the identity is one text, as an element id is. */
    public static String elementId(Identity identity) {
        String id = identity.parts().size() == 1 ? identity.parts().get(0) : null;
        if (id == null) {
            throw new IllegalArgumentException("This is no element id.");
        }
        return id;
    }

    /** A change that carries this row as its whole new state. */
    public Change arrives(Table table, Operation operation, Origin origin, int bytes) {
        String id = entity.id();
        return new Change(table, operation, Identity.of(id), identity(id), null, this, null, origin, bytes);
    }

    public Neo4jRow withoutProperties() {
        Projection.Names none =
                new Projection.Names(false, Set.of(), projection.own().exclude());
        return new Neo4jRow(entity, new Projection(none, projection.start(), projection.end()));
    }

    @Override
    public void walk(Visitor visitor) {
        walk(visitor, field -> true);
    }

    /** The identity, and the fields on these paths that this row has and that are the same in the other. */
    public Value identityWith(List<List<String>> paths, Neo4jRow other) {
        Delta delta = other.since(this);
        Set<Object> differing = new HashSet<>();
        delta.set().forEach(assignment -> differing.addAll(assignment.path()));
        delta.removed().forEach(differing::addAll);
        return visitor -> walk(
                visitor,
                field -> !differing.contains(field)
                        && paths.stream().anyMatch(path -> path.get(0).equals(field)));
    }

    private void walk(Visitor visitor, Predicate<String> wanted) {
        visitor.beginObject();
        text(ID, entity.id(), visitor);
        Entity.Relationship relationship = entity.relationship();
        if (relationship == null && wanted.test(LABELS) && visitor.field(LABELS)) {
            labels(entity.labels(), visitor);
        }
        if (relationship != null && wanted.test("_type")) {
            text("_type", relationship.type(), visitor);
        }
        if (relationship != null && wanted.test(START)) {
            end(START, relationship.start(), projection.start(), visitor);
        }
        if (relationship != null && wanted.test(END)) {
            end(END, relationship.end(), projection.end(), visitor);
        }
        for (String name : entity.properties().keys()) {
            org.neo4j.driver.Value value = shown(name);
            String field = fieldOf(name);
            if (!value.isNull() && wanted.test(field) && visitor.field(field)) {
                PropertyValues.walk(value, visitor);
            }
        }
        visitor.endObject();
    }

    /** The changes that turn the earlier row into this one. Both may be partial, in the same properties. */
    public Delta since(Neo4jRow earlier) {
        List<Delta.Assignment> set = new ArrayList<>();
        List<List<Object>> removed = new ArrayList<>();
        if (!entity.labels().equals(earlier.entity.labels())) {
            set.add(new Delta.Assignment(List.of(LABELS), visitor -> labels(entity.labels(), visitor)));
        }
        for (String name : entity.properties().keys()) {
            org.neo4j.driver.Value value = shown(name);
            if (!value.isNull() && !value.equals(earlier.shown(name))) {
                set.add(new Delta.Assignment(List.of(fieldOf(name)), visitor -> PropertyValues.walk(value, visitor)));
            }
        }
        for (String name : earlier.entity.properties().keys()) {
            if (shown(name).isNull() && !earlier.shown(name).isNull()) {
                removed.add(List.of(fieldOf(name)));
            }
        }
        return new Delta(set, removed, List.of());
    }

    /** Whether the same relationship looks alike in the other row, whose ends are in another state. */
    public boolean showsEndsOf(Neo4jRow other) {
        Entity.Relationship own = Objects.requireNonNull(entity.relationship());
        Entity.Relationship its = Objects.requireNonNull(other.entity.relationship());
        return projection.equals(other.projection)
                && alike(own.start(), its.start(), projection.start())
                && alike(own.end(), its.end(), projection.end());
    }

    private static boolean alike(Entity.Endpoint one, Entity.Endpoint other, Projection.Names names) {
        return names.include().stream()
                .filter(names::shows)
                .allMatch(name -> name.equals(LABELS)
                        ? one.labels().equals(other.labels())
                        : Objects.equals(one.known().get(name), other.known().get(name)));
    }

    private org.neo4j.driver.Value shown(String name) {
        return projection.own().shows(name) ? entity.properties().get(name) : Values.NULL;
    }

    /** A property named like one of the row's own fields takes another underscore, so that names stay one-to-one. */
    public static String fieldOf(String property) {
        return property.startsWith("_") && RESERVED.matcher(property).matches() ? "_" + property : property;
    }

    /** The property that a field shows, unless it is one of the row's own. */
    public static Optional<String> propertyOf(String field) {
        if (!RESERVED.matcher(field).matches()) {
            return Optional.of(field);
        }
        return field.startsWith("__") ? Optional.of(field.substring(1)) : Optional.empty();
    }

    private static void end(String field, Entity.Endpoint end, Projection.Names names, Visitor visitor) {
        if (!visitor.field(field)) {
            return;
        }
        visitor.beginObject();
        text(ID, end.id(), visitor);
        for (String name : names.include()) {
            org.neo4j.driver.Value value = end.known().getOrDefault(name, Values.NULL);
            if (name.equals(LABELS)) {
                if (names.shows(name) && visitor.field(LABELS)) {
                    labels(end.labels(), visitor);
                }
            } else if (names.shows(name) && !value.isNull() && visitor.field(fieldOf(name))) {
                PropertyValues.walk(value, visitor);
            }
        }
        visitor.endObject();
    }

    private static void labels(List<String> labels, Visitor visitor) {
        visitor.beginList();
        for (String label : labels) {
            visitor.text(label);
        }
        visitor.endList();
    }

    private static void text(String field, String text, Visitor visitor) {
        if (visitor.field(field)) {
            visitor.text(text);
        }
    }
}
