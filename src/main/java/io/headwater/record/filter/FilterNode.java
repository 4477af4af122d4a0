package io.headwater.record.filter;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the field rules say of one path in a row, with the nodes of the paths beneath it. Safe on any thread. */
final class FilterNode {
    private static final FilterNode HIDDEN = new FilterNode(new RuleState(List.of(), false, null), false, Map.of());

    /** A rule, with the steps that remain of its path. */
    record Rule(List<String> steps, Effect effect, @Nullable Mask mask) {
        Rule next() {
            return new Rule(steps.subList(1, steps.size()), effect, mask);
        }

        boolean descends() {
            return steps.size() > 1 && steps.get(0).equals(FieldRule.ANY_DEPTH);
        }

        /** {@code **} can stand for no name at all, so the rest of its rule applies here too. */
        Stream<Rule> readings() {
            return descends() ? Stream.concat(Stream.of(this), next().readings()) : Stream.of(this);
        }
    }

    enum Effect {
        INCLUDE,
        EXCLUDE,
        MASK
    }

    /** All that a node's answers depend on. */
    private record RuleState(
            List<Rule> beneath, boolean included, @Nullable Mask mask) {
        RuleState {
            beneath = beneath.stream()
                    .filter(rule -> !included || rule.effect != Effect.INCLUDE)
                    .flatMap(Rule::readings)
                    .distinct()
                    .toList();
        }
    }

    /** The filter's nodes. Paths in one state share a node, or under {@code **} each new path would add one. */
    private final Map<RuleState, FilterNode> nodes;

    private final List<Rule> beneath;
    private final Set<String> names = new HashSet<>();
    private final boolean included;
    private final boolean hidden;
    private final boolean picksItems;
    private final @Nullable Mask mask;
    private final Map<String, FilterNode> fields = new ConcurrentHashMap<>();
    private final Map<String, FilterNode> items = new ConcurrentHashMap<>();
    private final Map<String, FilterNode> numbered = new ConcurrentHashMap<>();

    /** The rules that pass through a field whose name is a number. A row is never a list, so none do at its top. */
    private final List<Rule> passingNumbers;

    static FilterNode root(List<Rule> rules, boolean included) {
        return new FilterNode(new RuleState(rules, included, null), true, new ConcurrentHashMap<>());
    }

    private FilterNode(RuleState state, boolean top, Map<RuleState, FilterNode> nodes) {
        this.nodes = nodes;
        this.beneath = state.beneath;
        this.beneath.forEach(rule -> names.add(rule.steps.get(0)));
        this.included = state.included;
        this.hidden = !included && beneath.stream().noneMatch(rule -> rule.effect == Effect.INCLUDE);
        this.picksItems = beneath.stream()
                .anyMatch(rule -> !rule.descends() && rule.steps.get(0).matches("\\*\\*?|\\d+"));
        this.mask = state.mask;
        this.passingNumbers = this.beneath.stream()
                .filter(rule -> !top && rule.effect != Effect.INCLUDE)
                .toList();
    }

    /** Whether nothing at or beneath this path is sent. */
    boolean isHidden() {
        return hidden;
    }

    /** Whether a scalar here is sent. If not, the path may still lie on the way to an included one. */
    boolean isIncluded() {
        return included;
    }

    /** Whether all at and beneath this path is sent as it is. */
    boolean isUntouched() {
        return included && mask == null && beneath.isEmpty();
    }

    @Nullable
    Mask mask() {
        return mask;
    }

    /**
     * A name with dots is taken for the path that it spells, so that neither spelling gets past a rule. A name that is a
     * number may stand for an index, as when an upsert sets {@code lines.0.cost}, so rules that hide pass through it.
     */
    FilterNode field(String name) {
        if (beneath.isEmpty()) {
            return this;
        }
        if (name.indexOf('.') < 0) {
            return isNumber(name) ? step(name, numbered, passingNumbers) : step(name, fields, List.of());
        }
        FilterNode node = this;
        for (String step : steps(name)) {
            node = node.field(step);
        }
        return node;
    }

    /** Rules pass through a list, and those whose next step is this index or {@code *} also take that step. */
    FilterNode item(int index) {
        return picksItems ? step(Integer.toString(index), items, beneath) : this;
    }

    private static boolean isNumber(String name) {
        for (int i = 0; i < name.length(); i++) {
            if (name.charAt(i) < '0' || name.charAt(i) > '9') {
                return false;
            }
        }
        return !name.isEmpty();
    }

    static List<String> steps(String name) {
        return List.of(name.split("\\.", -1));
    }

    private FilterNode step(String name, Map<String, FilterNode> known, List<Rule> passing) {
        String step = names.contains(name) ? name : FieldRule.ANY;
        FilterNode node = known.get(step);
        if (node == null) {
            node = hidden ? this : follow(step, passing);
            known.put(step, node);
        }
        return node;
    }

    private FilterNode follow(String step, List<Rule> passing) {
        List<Rule> remaining = new ArrayList<>(passing);
        boolean nowIncluded = included;
        Mask nowMasked = mask;
        for (Rule rule : beneath) {
            if (!rule.steps.get(0).equals(step) && !FieldRule.isWildcard(rule.steps.get(0))) {
                continue;
            }
            if (rule.descends()) {
                remaining.add(rule);
            } else if (rule.steps.size() > 1) {
                remaining.add(rule.next());
            } else if (rule.effect == Effect.EXCLUDE) {
                return HIDDEN;
            } else if (rule.effect == Effect.INCLUDE) {
                nowIncluded = true;
            } else {
                nowMasked = rule.mask;
            }
        }
        return nodes.computeIfAbsent(
                new RuleState(remaining, nowIncluded, nowMasked), state -> new FilterNode(state, false, nodes));
    }
}
