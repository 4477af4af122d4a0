package io.headwater.record.schema;

import io.headwater.model.value.Tree;
import io.headwater.record.schema.FieldType.Basic;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Adds the columns that rows need. They stay tentative until {@link #publish}, so that the whole sample decides their
 * types.
 */
final class SchemaInferrer {
    static final int MAX_DEPTH = 32;

    final SchemaBudget budget;
    final ColumnRules columns;

    private final StructNode root;
    private final SchemaRules rules;
    private boolean frozen;
    private boolean newKeys;
    private boolean newRest;

    SchemaInferrer(StructNode root, SchemaRules rules) {
        this.root = root;
        this.rules = rules;
        this.budget = new SchemaBudget(rules);
        this.columns = rules.columns();
    }

    boolean hasPending() {
        return newKeys || newRest;
    }

    /** Whether a key has a tentative column, under which nothing can be written. */
    boolean hasNewKeys() {
        return newKeys;
    }

    void infer(StructNode node, Tree.Fields fields) {
        long visit = ++node.visits;
        for (int i = 0; i < fields.names().size(); i++) {
            String key = fields.names().get(i);
            FieldVariants variants = node.variantsByKey.get(key);
            if (variants == null || variants.seenIn != visit) {
                infer(
                        node,
                        key,
                        columns.cell(fields.values().get(i)),
                        fields.names().size());
                variants = node.variantsByKey.get(key);
            }
            if (variants != null) {
                variants.seenIn = visit;
            }
        }
    }

    /**
     * A value that gets no column asks for {@code _rest} when it is written, since a later one may yet bring one.
     *
     * @param keys how many keys its object has
     */
    void infer(StructNode node, String key, @Nullable Object value, int keys) {
        if (!node.variantsByKey.containsKey(key) && isData(node, key)) {
            needRest(node);
        } else if (value != null && !frozen) {
            Column column = columnFor(node, key, startsAsText(node, key, value) ? Tree.asValue(value) : value, keys);
            if (column != null && column.node != null) {
                inferInside(column.node, value);
            }
        }
    }

    /** A key whose lists are sparse from the first gets JSON text as its own type, unless a type inside is overridden. */
    private static boolean startsAsText(StructNode node, String key, Object value) {
        FieldVariants variants = node.variantsByKey.get(key);
        return value instanceof Tree.Items list
                && !node.overrides.names(key)
                && (variants == null || variants.columns.stream().noneMatch(Column::isPublished))
                && SparseLists.isSparseAlone(list);
    }

    static boolean isData(StructNode node, String key) {
        return DataKeys.isData(key) && !node.overrides.names(key);
    }

    Column needRest(StructNode node) {
        if (node.rest == null) {
            node.rest = new Column(node, null, Basic.JSON);
            newRest = true;
        }
        return node.rest;
    }

    Column add(StructNode node, String key, FieldType type) {
        budget.spend(node, key, type);
        Column column = new Column(node, key, type.rounded(columns.rounding));
        column.overridden = column.type.innermost().equals(node.overrides.type(key));
        List<Column> others = node.variants(key).columns;
        others.add(
                column.overridden
                        ? (int) others.stream()
                                .filter(other -> other.overridden)
                                .count()
                        : others.size(),
                column);
        newKeys = true;
        return column;
    }

    /**
     * Gives each type override of a known key its column. To freeze, does so for unknown keys too, and gives every
     * object the {@code _rest} that will take all that is new.
     */
    void complete(StructNode node, boolean freeze) {
        for (String key : node.overrides.keys()) {
            FieldType override = node.overrides.type(key);
            FieldVariants variants = node.variantsByKey.get(key);
            if (variants == null && freeze) {
                add(node, key, override == null ? Basic.OBJECT : override);
            } else if (variants != null
                    && override != null
                    && variants.columns.stream().noneMatch(column -> column.overridden)) {
                addLateOverride(node, key, override);
            }
        }
        for (FieldVariants variants : node.variantsByKey.values()) {
            for (Column column : variants.columns) {
                if (column.node != null) {
                    complete(column.node, freeze);
                }
            }
        }
        if (freeze) {
            needRest(node);
        }
        frozen = freeze;
    }

    /** A field never changes its type, so the override gets a sibling, unless both are timestamps. */
    private void addLateOverride(StructNode node, String key, FieldType override) {
        Column first = node.variants(key).columns.get(0);
        FieldType type = override == Basic.JSON ? override : TypeInference.withInnermost(first.type, override);
        if (override.isTimestamp() && first.type.innermost().isTimestamp()) {
            first.type = type;
            first.overridden = true;
        } else {
            add(node, key, type);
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

    private void publish(StructNode node, List<Column> published) {
        for (FieldVariants variants : node.variantsByKey.values()) {
            if (variants.columns.stream().noneMatch(Column::isPublished)) {
                choosePrimary(variants.columns);
            }
            for (Column column : variants.columns) {
                if (!column.isPublished()) {
                    column.type = column.overridden ? column.type : columns.settled(column.type);
                    node.publish(column);
                    published.add(column);
                }
                if (column.node != null) {
                    publish(column.node, published);
                }
            }
        }
        // No Struct is left without a field, which Parquet and Iceberg refuse.
        Column rest = node.columns.isEmpty() ? needRest(node) : node.rest;
        if (rest != null && !rest.isPublished()) {
            node.publish(rest);
            published.add(rest);
        }
    }

    /** The overriding type, or else the commonest, gets the key's own name. */
    private static void choosePrimary(List<Column> candidates) {
        candidates.sort(
                Comparator.comparing((Column column) -> !column.overridden).thenComparing(column -> -column.votes));
        if (candidates.get(0).type == Basic.JSON) {
            candidates.subList(1, candidates.size()).clear();
        }
    }

    private void inferInside(StructNode node, @Nullable Object value) {
        if (value instanceof Tree.Fields fields) {
            infer(node, fields);
        } else if (value instanceof Tree.Items items) {
            items.values().forEach(item -> inferInside(node, item));
        }
    }

    private @Nullable Column columnFor(StructNode node, String key, Object value, int keys) {
        FieldType override = node.overrides.type(key);
        FieldType asked = askedBy(value, override);
        if (!node.variantsByKey.containsKey(key) && hasRoom(node, key, asked, keys)) {
            FieldType usual = usual(value, override, asked);
            if (usual.innermost() != Basic.UNDECIDED) {
                add(node, key, usual);
            }
        }
        FieldVariants variants = node.variantsByKey.get(key);
        if (variants == null) {
            return null;
        }
        for (Column column : variants.columns) {
            FieldType wider =
                    column.isPublished() || column.overridden ? null : TypeInference.merge(column.type, asked);
            if (wider != null && TypeInference.holds(wider, false, value)) {
                column.type = wider;
            }
            if (column.takes(value)) {
                column.votes += isOdd(value) || asked.innermost() == Basic.UNDECIDED ? 0 : 1;
                return column;
            }
        }
        if (asked.innermost() == Basic.UNDECIDED || !hasRoom(node, key, asked, keys)) {
            return null;
        }
        Column column = add(node, key, asked);
        column.votes = isOdd(value) ? 0 : 1;
        return column;
    }

    private FieldType askedBy(Object value, @Nullable FieldType override) {
        if (override != null) {
            FieldType overrideType = override == Basic.JSON ? override : TypeInference.inListsOf(value, override);
            if (TypeInference.holds(overrideType, true, value)) {
                return overrideType;
            }
        }
        FieldType type = TypeInference.of(value);
        if (rules.numbersAreDoubles() && type.innermost() == Basic.INT64) {
            FieldType doubles = TypeInference.withInnermost(type, Basic.FLOAT64);
            return TypeInference.holds(doubles, false, value) ? doubles : type;
        }
        return type;
    }

    /** The type that a key's other values are likely to have, so that an odd first one does not take its name. */
    private FieldType usual(Object value, @Nullable FieldType override, FieldType asked) {
        if (override != null) {
            return override == Basic.JSON ? override : TypeInference.withInnermost(asked, override);
        }
        if (value instanceof DecimalNumber decimal) {
            return decimal.type();
        }
        if (asked == Basic.NUMBER || (asked == Basic.INT64 && rules.numbersAreDoubles())) {
            return Basic.FLOAT64;
        }
        return value instanceof Tree.BrokenText ? Basic.STRING : asked;
    }

    private boolean isOdd(Object value) {
        return value instanceof Tree.BrokenText
                || Basic.NUMBER.hold(value) != null
                || (value instanceof DecimalNumber decimal && !decimal.fits())
                || (rules.numbersAreDoubles() && value instanceof Long && Basic.FLOAT64.hold(value) == null);
    }

    private boolean hasRoom(StructNode node, String key, FieldType type, int keys) {
        boolean awaited = node.overrides.names(key) && !node.variantsByKey.containsKey(key);
        return node.depth + TypeInference.depth(type) <= MAX_DEPTH && (awaited || budget.allows(node, key, type, keys));
    }
}
