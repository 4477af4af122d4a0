package io.headwater.record.schema;

import static java.util.Objects.requireNonNull;

import io.headwater.model.value.Tree;
import io.headwater.record.schema.FieldType.Basic;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/** A field of a Struct. Until it is published it has no name, and its type may still widen. */
final class Column {
    final StructNode owner;
    /** Null for {@code _rest}. */
    final @Nullable String key;
    /** The objects that it holds, inside any lists. */
    final @Nullable StructNode node;

    /**
     * How it reads values. After publication only a type override changes this, and the Connect schema stays the same.
     */
    FieldType type;
    /** The type that it was published with. */
    FieldType declared;
    /** Whether it is the type that {@code schema.types} asks for, and so converts what it can. */
    boolean overridden;
    /** How many values had this type before it was published. */
    int votes;

    /**
     * Whether a sparse list goes to JSON text instead. Not in a field that was stored without that mark, whose readers
     * have always found every list in it.
     */
    boolean bounded = true;

    /**
     * Whether its objects' Struct has a simple name of its own, which Protobuf needs. Not in a field that was stored
     * without that mark, whose Struct a registry knows as {@code Value}.
     */
    boolean distinct = true;

    String name = "";
    boolean sibling;
    int index = -1;
    /** Its place among all the columns of the topic. */
    int number = -1;

    Column(StructNode owner, @Nullable String key, FieldType type) {
        this.owner = owner;
        this.key = key;
        this.type = type;
        this.declared = type;
        this.node = key != null && type.innermost() == Basic.OBJECT
                ? new StructNode(this, owner.overrides.beneath(key), owner.depth + TypeInference.depth(type))
                : null;
    }

    boolean isPublished() {
        return index >= 0;
    }

    /** JSON text holds anything, but as a sibling it takes only what no other type would. */
    boolean takesAnything() {
        return type == Basic.JSON && (overridden || (isPublished() && !sibling));
    }

    boolean takes(Object value) {
        return type == Basic.JSON
                ? takesAnything() || (TypeInference.of(value) == Basic.JSON && !hasTypedPlace(value))
                : TypeInference.holds(type, overridden, value);
    }

    /** A list of lists is inferred as JSON text, but a stored field of its type goes on taking it. */
    private boolean hasTypedPlace(Object value) {
        return value instanceof Tree.Items
                && owner.variants(requireNonNull(key)).columns.stream()
                        .anyMatch(other -> TypeInference.depth(other.type) > 2 && other.takes(value));
    }

    String path() {
        return owner.parent == null ? name : owner.parent.path() + "." + name;
    }

    Schema schema(SchemaRules rules) {
        SchemaBuilder schema = rules.columns()
                .marked(declared, declared.schema(() -> requireNonNull(node).builder(rules)));
        if (key != null && !key.equals(name)) {
            schema.parameter(TopicSchema.KEY_PARAMETER, key);
        }
        return Schemas.build(schema.optional());
    }
}
