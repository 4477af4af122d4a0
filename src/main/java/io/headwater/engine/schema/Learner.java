package io.headwater.engine.schema;

import io.headwater.engine.schema.FieldType.Basic;
import io.headwater.engine.value.Tree;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds the columns that rows need. They stay tentative until {@link #publish}, so that all of a sample has a say. */
final class Learner {
    static final int MAX_DEPTH = 32;

    final SchemaBudget budget;

    private final Shape root;
    private final SchemaRules rules;
    private boolean frozen;
    private boolean newKeys;
    private boolean newRest;

    Learner(Shape root, SchemaRules rules) {
        this.root = root;
        this.rules = rules;
        this.budget = new SchemaBudget(rules);
    }

    boolean hasPending() {
        return newKeys || newRest;
    }

    /** Whether a key has a tentative column, under which nothing can be written. */
    boolean hasNewKeys() {
        return newKeys;
    }

    void learn(Shape shape, Tree.Fields fields) {
        long visit = ++shape.visits;
        for (int i = 0; i < fields.names().size(); i++) {
            String key = fields.names().get(i);
            Slot slot = shape.slots.get(key);
            if (slot == null || slot.seenIn != visit) {
                learn(shape, key, fields.values().get(i), fields.names().size());
                slot = shape.slots.get(key);
            }
            if (slot != null) {
                slot.seenIn = visit;
            }
        }
    }

    /**
     * A value that gets no column asks for {@code _rest} when it is written, since a later one may yet bring one.
     *
     * @param keys how many keys its object has
     */
    void learn(Shape shape, String key, @Nullable Object value, int keys) {
        if (!shape.slots.containsKey(key) && isData(shape, key)) {
            needRest(shape);
        } else if (value != null && !frozen) {
            Column column = columnFor(shape, key, startsAsText(shape, key, value) ? Tree.asValue(value) : value, keys);
            if (column != null && column.shape != null) {
                learnInside(column.shape, value);
            }
        }
    }

    /** A key whose lists are sparse from the first gets JSON text as its own type, unless a type inside is overridden. */
    private static boolean startsAsText(Shape shape, String key, Object value) {
        Slot slot = shape.slots.get(key);
        return value instanceof Tree.Items list
                && !shape.pins.names(key)
                && (slot == null || slot.columns.stream().noneMatch(Column::isPublished))
                && SparseLists.isSparseAlone(list);
    }

    static boolean isData(Shape shape, String key) {
        return DataKeys.isData(key) && !shape.pins.names(key);
    }

    Column needRest(Shape shape) {
        if (shape.rest == null) {
            shape.rest = new Column(shape, null, Basic.JSON);
            newRest = true;
        }
        return shape.rest;
    }

    Column add(Shape shape, String key, FieldType type) {
        budget.spend(shape, key, type);
        Column column = new Column(shape, key, type);
        column.pinned = type.innermost().equals(shape.pins.type(key));
        List<Column> others = shape.slot(key).columns;
        others.add(
                column.pinned
                        ? (int) others.stream().filter(other -> other.pinned).count()
                        : others.size(),
                column);
        newKeys = true;
        return column;
    }

    /**
     * Gives each pin of a known key its column. To freeze, does so for unknown keys too, and gives every object the
     * {@code _rest} that will take all that is new.
     */
    void complete(Shape shape, boolean freeze) {
        for (String key : shape.pins.keys()) {
            FieldType pin = shape.pins.type(key);
            Slot slot = shape.slots.get(key);
            if (slot == null && freeze) {
                add(shape, key, pin == null ? Basic.OBJECT : pin);
            } else if (slot != null && pin != null && slot.columns.stream().noneMatch(column -> column.pinned)) {
                pinLate(shape, key, pin);
            }
        }
        for (Slot slot : shape.slots.values()) {
            for (Column column : slot.columns) {
                if (column.shape != null) {
                    complete(column.shape, freeze);
                }
            }
        }
        if (freeze) {
            needRest(shape);
        }
        frozen = freeze;
    }

    /** A field never changes its type, so the pin gets a sibling, unless both are timestamps. */
    private void pinLate(Shape shape, String key, FieldType pin) {
        Column first = shape.slot(key).columns.get(0);
        FieldType type = pin == Basic.JSON ? pin : Inference.withInnermost(first.type, pin);
        if (pin.isTimestamp() && first.type.innermost().isTimestamp()) {
            first.type = type;
            first.pinned = true;
        } else {
            add(shape, key, type);
        }
    }

    /** Names the tentative columns and returns them, parents first. */
    List<Column> publish() {
        List<Column> published = new ArrayList<>();
        publish(root, published);
        newKeys = false;
        newRest = false;
        return published;
    }

    private void publish(Shape shape, List<Column> published) {
        for (Slot slot : shape.slots.values()) {
            if (slot.columns.stream().noneMatch(Column::isPublished)) {
                elect(slot.columns);
            }
            for (Column column : slot.columns) {
                if (!column.isPublished()) {
                    shape.publish(column);
                    published.add(column);
                }
                if (column.shape != null) {
                    publish(column.shape, published);
                }
            }
        }
        // No Struct is left without a field, which Parquet and Iceberg refuse.
        Column rest = shape.columns.isEmpty() ? needRest(shape) : shape.rest;
        if (rest != null && !rest.isPublished()) {
            shape.publish(rest);
            published.add(rest);
        }
    }

    /** The pinned type, or else the commonest, gets the key's own name. */
    private static void elect(List<Column> candidates) {
        candidates.sort(Comparator.comparing((Column column) -> !column.pinned).thenComparing(column -> -column.votes));
        if (candidates.get(0).type == Basic.JSON) {
            candidates.subList(1, candidates.size()).clear();
        }
    }

    private void learnInside(Shape shape, @Nullable Object value) {
        if (value instanceof Tree.Fields fields) {
            learn(shape, fields);
        } else if (value instanceof Tree.Items items) {
            items.values().forEach(item -> learnInside(shape, item));
        }
    }

    private @Nullable Column columnFor(Shape shape, String key, Object value, int keys) {
        FieldType pin = shape.pins.type(key);
        FieldType asked = askedBy(value, pin);
        if (!shape.slots.containsKey(key) && hasRoom(shape, key, asked, keys)) {
            FieldType usual = usual(value, pin, asked);
            if (usual.innermost() != Basic.UNDECIDED) {
                add(shape, key, usual);
            }
        }
        Slot slot = shape.slots.get(key);
        if (slot == null) {
            return null;
        }
        for (Column column : slot.columns) {
            FieldType wider = column.isPublished() || column.pinned ? null : Inference.merge(column.type, asked);
            if (wider != null && Inference.holds(wider, false, value)) {
                column.type = wider;
            }
            if (column.takes(value)) {
                column.votes += isOdd(value) || asked.innermost() == Basic.UNDECIDED ? 0 : 1;
                return column;
            }
        }
        if (asked.innermost() == Basic.UNDECIDED || !hasRoom(shape, key, asked, keys)) {
            return null;
        }
        Column column = add(shape, key, asked);
        column.votes = isOdd(value) ? 0 : 1;
        return column;
    }

    private FieldType askedBy(Object value, @Nullable FieldType pin) {
        if (pin != null) {
            FieldType pinned = pin == Basic.JSON ? pin : Inference.inListsOf(value, pin);
            if (Inference.holds(pinned, true, value)) {
                return pinned;
            }
        }
        FieldType type = Inference.of(value);
        if (rules.numbersAreDoubles() && type.innermost() == Basic.INT64) {
            FieldType doubles = Inference.withInnermost(type, Basic.FLOAT64);
            return Inference.holds(doubles, false, value) ? doubles : type;
        }
        return type;
    }

    /** The type that a key's other values are likely to have, so that an odd first one does not take its name. */
    private FieldType usual(Object value, @Nullable FieldType pin, FieldType asked) {
        if (pin != null) {
            return pin == Basic.JSON ? pin : Inference.withInnermost(asked, pin);
        }
        if (asked == Basic.NUMBER || (asked == Basic.INT64 && rules.numbersAreDoubles())) {
            return Basic.FLOAT64;
        }
        return value instanceof Tree.BrokenText ? Basic.STRING : asked;
    }

    private boolean isOdd(Object value) {
        return value instanceof Tree.BrokenText
                || Basic.NUMBER.hold(value) != null
                || (rules.numbersAreDoubles() && value instanceof Long && Basic.FLOAT64.hold(value) == null);
    }

    private boolean hasRoom(Shape shape, String key, FieldType type, int keys) {
        boolean awaited = shape.pins.names(key) && !shape.slots.containsKey(key);
        return shape.depth + Inference.depth(type) <= MAX_DEPTH && (awaited || budget.allows(shape, key, type, keys));
    }
}
