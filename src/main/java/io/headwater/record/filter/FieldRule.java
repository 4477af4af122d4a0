package io.headwater.record.filter;

import io.headwater.config.TableMatcher;
import io.headwater.model.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a setting about fields: {@code [<table>:]<path>[:<action>]}. Backticks or a backslash make punctuation
 * part of a name.
 *
 * @param table a glob, with or without its database; null for every table
 * @param action what follows the path, where the setting takes something there
 */
public record FieldRule(@Nullable TableMatcher table, List<String> path, String action) {
    /** As a step of a path, any one name. */
    public static final String ANY = "*";
    /** As a step of a path, any number of names, or none. As the last step it is {@link #ANY}. */
    public static final String ANY_DEPTH = "**";

    private static final int MAX_LENGTH = 100_000;
    private static final int MAX_STEPS = 200;
    private static final Pattern QUOTED = Pattern.compile("\\\\(.)|`([^`]*)`", Pattern.DOTALL);

    public static List<FieldRule> parsePaths(String text) {
        return entries(text).stream().map(parts -> of(parts, "")).toList();
    }

    /**
     * Reads entries that end in an action.
     *
     * @param bare the action of an entry that is only a path, or null if that is refused
     * @param example shown when an action is missing
     */
    public static List<FieldRule> parseActions(String text, @Nullable String bare, String example) {
        List<FieldRule> rules = new ArrayList<>();
        for (List<String> parts : entries(text)) {
            int last = parts.size() - 1;
            if (last > 0) {
                rules.add(of(parts.subList(0, last), parts.get(last)));
            } else if (bare != null) {
                rules.add(of(parts, bare));
            } else {
                throw new IllegalArgumentException("'" + parts.get(0) + "' is incomplete. Write it as in " + example);
            }
        }
        return List.copyOf(rules);
    }

    public static List<FieldRule> of(Table table, List<FieldRule> rules) {
        return rules.stream().filter(rule -> rule.appliesTo(table)).toList();
    }

    public boolean appliesTo(Table candidate) {
        return table == null || table.matches(candidate);
    }

    /** The entry without its action, for messages. */
    public String label() {
        return ((table == null ? "" : table + ":") + dotted()).replaceAll("\\p{Cntrl}", "?");
    }

    /**
     * The rules of a table, and those that begin with its name as other connectors write them, {@code shop.orders.ssn}
     * or {@code orders.ssn}, read that way too. For rules that hide: a miss would be a leak that no one sees.
     */
    public static List<FieldRule> ofEitherReading(Table table, List<FieldRule> rules) {
        List<FieldRule> found = new ArrayList<>(of(table, rules));
        for (String name : List.of(table.qualifiedName(), table.name(), table.database() + "." + ANY)) {
            rules.stream()
                    .filter(rule -> rule.table == null && rule.dotted().startsWith(name + "."))
                    .map(rule -> new FieldRule(
                            null, FilterNode.steps(rule.dotted().substring(name.length() + 1)), rule.action))
                    .forEach(found::add);
        }
        return found;
    }

    public boolean hasWildcard() {
        return path.stream().anyMatch(FieldRule::isWildcard);
    }

    public static boolean isWildcard(String step) {
        return step.equals(ANY) || step.equals(ANY_DEPTH);
    }

    public String dotted() {
        return String.join(".", path);
    }

    private static List<List<String>> entries(String text) {
        if (text.length() > MAX_LENGTH) {
            throw new IllegalArgumentException("The limit is " + MAX_LENGTH + " characters.");
        }
        return split(text, ",\n").stream()
                .filter(entry -> !entry.isEmpty())
                .map(entry -> split(entry, ":"))
                .toList();
    }

    private static FieldRule of(List<String> parts, String action) {
        List<String> steps = split(parts.get(parts.size() - 1), ".");
        if (parts.size() > 2 || parts.get(0).isEmpty() || steps.contains("") || steps.size() > MAX_STEPS) {
            throw new IllegalArgumentException("'" + String.join(":", parts) + "' is not a path. Write one as in "
                    + "address.city, or for one table as in shop.customers:address.city, with at most " + MAX_STEPS
                    + " steps. Put a name that has punctuation in backticks.");
        }
        List<String> path = steps.stream().map(FieldRule::name).toList();
        return new FieldRule(
                parts.size() == 2 ? TableMatcher.parse(parts.get(0).replace("`", "")) : null, path, action);
    }

    /** Paths pass through lists by themselves, so {@code items[]} and {@code items[*]} are {@code items}. */
    private static String name(String step) {
        String bare = step.replaceFirst("(?<!\\\\)(\\[\\*?])+$", "");
        String unquoted = QUOTED.matcher(bare).replaceAll("");
        if (unquoted.contains("[") || (unquoted.contains(ANY) && !isWildcard(bare))) {
            throw new IllegalArgumentException(
                    "'" + step + "' is not a name. A path passes through lists by itself, "
                            + "and * and ** stand only for whole names. If the field is really called so, put it in backticks.");
        }
        return QUOTED.matcher(bare).replaceAll("$1$2");
    }

    /** Splits outside backticks and brackets, which stay in the parts. */
    private static List<String> split(String text, String separators) {
        List<String> parts = new ArrayList<>();
        boolean quoted = false;
        boolean escaped = false;
        int brackets = 0;
        int start = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (escaped || (c == '\\' && !quoted)) {
                escaped = !escaped;
            } else if (c == '`') {
                quoted = !quoted;
            } else if (!quoted && (c == '(' || c == ')')) {
                brackets += c == '(' ? 1 : -1;
            } else if (!quoted && brackets == 0 && separators.indexOf(c) >= 0) {
                parts.add(text.substring(start, i).strip());
                start = i + 1;
            }
        }
        if (quoted || brackets != 0) {
            throw new IllegalArgumentException("A backtick or a bracket has no partner. Add it, or put \\ before it.");
        }
        parts.add(text.substring(start).strip());
        return parts;
    }
}
