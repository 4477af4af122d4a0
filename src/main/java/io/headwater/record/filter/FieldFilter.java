package io.headwater.record.filter;

import io.headwater.model.Change;
import io.headwater.model.Delta;
import io.headwater.model.SourceException;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One table's {@code fields.include}, {@code fields.exclude} and {@code fields.mask}. Safe on any thread. */
public final class FieldFilter {
    private volatile FilterNode root;

    /** @param kept paths that an include list keeps without naming them */
    public FieldFilter(
            List<FieldRule> include,
            List<List<String>> kept,
            List<FieldRule> exclude,
            List<FieldRule> masks,
            String secret) {
        List<FilterNode.Rule> rules = new ArrayList<>();
        include.forEach(rule -> rules.add(rule(rule.path(), FilterNode.Effect.INCLUDE, null)));
        kept.forEach(path -> rules.add(rule(path, FilterNode.Effect.INCLUDE, null)));
        exclude.forEach(rule -> rules.add(rule(rule.path(), FilterNode.Effect.EXCLUDE, null)));
        masks.forEach(rule -> rules.add(rule(rule.path(), FilterNode.Effect.MASK, Mask.of(rule, secret))));
        root = FilterNode.root(rules, include.isEmpty());
    }

    /** Tells whether a row has anything at a path, as a rule would read that path. */
    public static Predicate<Value> finder(List<String> path) {
        FilterNode start = FilterNode.root(List.of(rule(path, FilterNode.Effect.EXCLUDE, null)), true);
        return row -> firstHidden(start, Tree.of(row), "") != null;
    }

    /** Record layouts keep their table's filter, so a rename changes the filter in place. */
    void replaceRules(FieldFilter other) {
        root = other.root;
    }

    private static FilterNode.Rule rule(List<String> path, FilterNode.Effect effect, @Nullable Mask mask) {
        return new FilterNode.Rule(
                path.stream().flatMap(name -> FilterNode.steps(name).stream()).toList(), effect, mask);
    }

    public boolean isEmpty() {
        return root.isUntouched();
    }

    /** Whether a scalar at this path would be left out or masked. */
    public boolean hides(List<String> path) {
        FilterNode node = at(path);
        return !node.isIncluded() || node.mask() != null;
    }

    /** Whether a scalar at this path would be sent, but masked. */
    public boolean masks(List<String> path) {
        FilterNode node = at(path);
        return node.isIncluded() && node.mask() != null;
    }

    /** Whether a rule applies at this path or beneath it. */
    public boolean touches(List<String> path) {
        return !at(path).isUntouched();
    }

    /** A shard key or a partition key is known only from the rows. */
    public void requireIdentityKept(Change change) {
        String altered = firstHidden(root, Tree.of(change.identityFields()), "");
        if (altered != null) {
            throw SourceException.fatal("The field " + altered + " identifies the rows of " + change.table()
                    + ", so it cannot be hidden. Add it to fields.include if that is set, and take it out of "
                    + "fields.exclude and fields.mask.");
        }
    }

    /** Whether any of a {@link Tree} node at this path would be left out or masked. */
    public boolean alters(List<String> path, @Nullable Object node) {
        return !isEmpty() && firstHidden(at(path), node, "") != null;
    }

    /** The dotted path of the first scalar that would be left out or masked, or null if there is none. */
    private static @Nullable String firstHidden(FilterNode filterNode, @Nullable Object node, String path) {
        if (filterNode.isUntouched()) {
            return null;
        }
        if (node instanceof Tree.Items items && !filterNode.isHidden()) {
            return IntStream.range(0, items.values().size())
                    .mapToObj(
                            i -> firstHidden(filterNode.item(i), items.values().get(i), path))
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse(null);
        }
        if (!(node instanceof Tree.Fields fields) || filterNode.isHidden()) {
            return filterNode.isIncluded() && filterNode.mask() == null ? null : path;
        }
        for (int i = 0; i < fields.names().size(); i++) {
            String name = fields.names().get(i);
            String hidden = firstHidden(
                    filterNode.field(name), fields.values().get(i), path.isEmpty() ? name : path + "." + name);
            if (hidden != null) {
                return hidden;
            }
        }
        return null;
    }

    public Value row(Value row) {
        return filtered(root, row);
    }

    public Delta delta(Delta delta) {
        if (isEmpty()) {
            return delta;
        }
        List<Delta.Assignment> set = new ArrayList<>();
        List<List<Object>> removed = new ArrayList<>();
        for (Delta.Assignment assignment : delta.set()) {
            List<Object> path = assignment.path();
            FilterNode node = at(path);
            if (node.isHidden()) {
                continue;
            }
            // A scalar that is not included can take the place of an object that was: to a reader, that one is gone.
            if (!node.isIncluded() && path.get(path.size() - 1) instanceof String && isScalar(assignment.value())) {
                removed.add(path);
            } else {
                set.add(new Delta.Assignment(path, filtered(node, assignment.value())));
            }
        }
        delta.removed().stream().filter(path -> !at(path).isHidden()).forEach(removed::add);
        return new Delta(
                set,
                removed,
                delta.truncated().stream()
                        .filter(truncation -> !at(truncation.path()).isHidden())
                        .toList());
    }

    private static boolean isScalar(Value value) {
        Object node = Tree.of(value);
        return !(node instanceof Tree.Fields || node instanceof Tree.Items);
    }

    private static Value filtered(FilterNode node, Value value) {
        return node.isUntouched() ? value : visitor -> value.walk(new FilteringVisitor(node, visitor));
    }

    private FilterNode at(List<?> path) {
        FilterNode node = root;
        for (Object step : path) {
            node = step instanceof Integer index ? node.item(index) : node.field(step.toString());
        }
        return node;
    }
}
