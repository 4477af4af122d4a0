package io.headwater.cosmos.config;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.config.Globs;
import io.headwater.config.TableMatcher;
import io.headwater.cosmos.value.PartitionKey;
import io.headwater.model.ShapingRule;
import io.headwater.model.Table;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The value of {@code cosmos.delete.when}: how applications mark an item as deleted. Any one mark is enough. */
public record DeleteMarks(List<Mark> marks) {
    private static final Pattern MARK = Pattern.compile("(?:([^:=]+):)?([^:=!<>]+)(?:==?([^=].*))?", Pattern.DOTALL);
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
    private static final Pattern UNMARKED = Pattern.compile("(?i)|null|false|0|0\\.0");
    private static final List<String> TTL = List.of("ttl");

    public static DeleteMarks parse(String text) {
        return new DeleteMarks(
                Globs.parse(text).items().stream().map(DeleteMarks::mark).toList());
    }

    /** The marks that apply to one container. */
    public DeleteMarks of(Table table) {
        return new DeleteMarks(
                marks.stream().filter(mark -> mark.containers.matches(table)).toList());
    }

    /** The containers that marks name without wildcards, and that are not among these. */
    public List<String> unknownContainers(List<Table> tables) {
        return marks.stream()
                .map(Mark::containers)
                .filter(named -> tables.stream().noneMatch(named::matches))
                .map(TableMatcher::toString)
                .filter(name -> !name.contains("*"))
                .toList();
    }

    /** A marked item is no row. */
    public List<ShapingRule> shapingRules() {
        return marks.stream()
                .map(mark -> ShapingRule.ofRows(
                        CosmosConfig.DELETE_WHEN,
                        mark.containers.toString(),
                        mark.path + (mark.value == null ? "" : "=" + mark.value)))
                .toList();
    }

    public boolean isEmpty() {
        return marks.isEmpty();
    }

    public List<List<String>> paths() {
        return marks.stream().map(Mark::path).toList();
    }

    public boolean areOn(JsonNode item) {
        for (Mark mark : marks) {
            if (mark.isOn(item)) {
                return true;
            }
        }
        return false;
    }

    private static Mark mark(String text) {
        Matcher parts = MARK.matcher(text);
        List<String> path = parts.matches()
                ? List.of(parts.group(2).strip().replaceFirst("^/", "").split("[./]", -1))
                : List.of("");
        // "deleted:true" is a value as JSON writes it, far more likely than a field named true in a container.
        if (path.contains("") || path.get(0).matches("(?i)true|false|\\d+")) {
            throw new IllegalArgumentException("Name a field, as in ttl, or a field and its value, as in deleted=true"
                    + " or meta.state=removed. Begin with <container>: to name one container.");
        }
        String value = parts.group(3);
        return new Mark(
                TableMatcher.parse(parts.group(1) == null ? "*" : parts.group(1)),
                path,
                value == null
                        ? null
                        : value.strip().replaceFirst("^([\"'])(.*)\\1$", "$2").replaceAll("\\\\(.)", "$1"));
    }

    record Mark(
            TableMatcher containers,
            List<String> path,
            @Nullable String value) {
        boolean isOn(JsonNode item) {
            JsonNode found = PartitionKey.at(item, path);
            if (found.isMissingNode()) {
                return false;
            }
            if (value == null) {
                // These are how applications say "not deleted", and a ttl of -1 says "never expire".
                return !(found.isValueNode() && UNMARKED.matcher(found.asText()).matches())
                        && !(path.equals(TTL) && found.asLong() < 0);
            }
            if (found.isNumber()) {
                return NUMBER.matcher(value).matches() && Double.parseDouble(value) == found.doubleValue();
            }
            return found.isTextual()
                    ? value.equals(found.textValue())
                    : found.isValueNode() && value.equalsIgnoreCase(found.asText());
        }
    }
}
