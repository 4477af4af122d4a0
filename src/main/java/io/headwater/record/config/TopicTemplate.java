package io.headwater.record.config;

import io.headwater.config.Globs;
import io.headwater.model.Table;
import io.headwater.model.value.Hash;
import io.headwater.spi.layout.PeerLayout;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The value of {@code topic.template}. */
public final class TopicTemplate {
    static final String DEFAULT = "${prefix}.${database}.${table}";

    private static final int LONGEST_TOPIC = 249;
    /** PostgreSQL cuts a longer name, so that two topics could fill one table. */
    private static final int LONGEST_TABLE = 63;

    private static final int LONGEST_TEXT = 200;
    private static final int HASH_BYTES = 5;
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$?\\{\\s*(\\w+)\\s*}");
    private static final Pattern LEGAL = Pattern.compile("(?!\\.\\.?$)[A-Za-z0-9._-]{1," + LONGEST_TEXT + "}");
    /** A plain name has no dot, since Kafka takes {@code a.b} and {@code a_b} for one name. */
    private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z0-9_-]+");

    private final String text;
    private final int longest;

    private final @Nullable PeerLayout layout;

    public TopicTemplate(String template) {
        this(template, null, false);
    }

    /**
     * @param layout names the topics, if it is not Headwater's own
     * @param forSql whether a topic's name must also do for a table
     */
    TopicTemplate(String template, @Nullable PeerLayout layout, boolean forSql) {
        this.longest = forSql ? LONGEST_TABLE : LONGEST_TOPIC;
        this.layout = layout;
        text = PLACEHOLDER
                .matcher(template.isEmpty() ? DEFAULT : template)
                .replaceAll(placeholder -> switch (placeholder.group(1).toLowerCase(Locale.ROOT)) {
                    case "prefix" -> "{prefix}";
                    case "database", "db" -> "{database}";
                    case "table", "collection", "container" -> "{table}";
                    default ->
                        throw new IllegalArgumentException("The placeholders are ${prefix}, ${database} and ${table}.");
                });
        checkPrefix(PLACEHOLDER.matcher(text).replaceAll("x"));
    }

    static void checkPrefix(String text) {
        if (!LEGAL.matcher(text).matches()) {
            throw new IllegalArgumentException("Kafka allows only ASCII letters, digits, '.', '_' and '-' in a topic. "
                    + "Use from 1 to " + LONGEST_TEXT + " of them.");
        }
    }

    /** One spelling for all templates that mean the same. */
    public String text() {
        return text;
    }

    /** Tells the topics that some table could have. */
    public Predicate<String> names(String prefix) {
        String glob =
                text.replace("{prefix}", prefix).replace("{database}", "*").replace("{table}", "*");
        Globs whole = Globs.parse(glob);
        String start = cut(glob.replaceFirst("\\*.*", ""));
        return topic -> whole.matches(topic) || (topic.length() == longest && topic.startsWith(start));
    }

    /** Gives the table of a topic that shows the prefix and both of its names, if those are plain. */
    public Function<String, Optional<Table>> tables(String prefix) {
        if (!text.contains("{prefix}") || unnamedParts() > 0) {
            return topic -> Optional.empty();
        }
        String regex = Pattern.quote(text.replace("{prefix}", prefix));
        for (String part : List.of("database", "table")) {
            regex = regex.replaceFirst(
                    "\\{" + part + "}", Matcher.quoteReplacement("\\E(?<" + part + ">" + PLAIN_NAME + ")\\Q"));
        }
        Pattern pattern = Pattern.compile(regex);
        return topic -> Optional.of(pattern.matcher(topic))
                .filter(Matcher::matches)
                .map(names -> new Table(names.group("database"), names.group("table")));
    }

    public boolean namesDatabase() {
        return text.contains("{database}");
    }

    /** How many of a table's two names its topic lacks, and its keys therefore have as fields. */
    public int unnamedParts() {
        return (namesDatabase() ? 0 : 1) + (namesTable() ? 0 : 1);
    }

    public boolean namesTable() {
        return text.contains("{table}");
    }

    /** A name that is not plain, in Headwater's own layout, and a topic that is too long, end in a hash of the original. */
    public String topic(String prefix, Table table) {
        String topic = layout == null
                ? named(prefix, legal(table.database()), legal(table.name()))
                : layout.topic(table, named(prefix, table.database(), table.name()));
        return topic.length() <= longest ? topic : cut(topic) + "-" + Hash.sha256(topic, HASH_BYTES);
    }

    /** Leaves room for the hash. */
    private String cut(String name) {
        return name.substring(0, Math.min(name.length(), longest - 1 - 2 * HASH_BYTES));
    }

    private String named(String prefix, String database, String table) {
        return PLACEHOLDER
                .matcher(text)
                .replaceAll(placeholder -> Matcher.quoteReplacement(
                        switch (placeholder.group(1)) {
                            case "prefix" -> prefix;
                            case "database" -> database;
                            default -> table;
                        }));
    }

    private static String legal(String name) {
        return PLAIN_NAME.matcher(name).matches()
                ? name
                : name.replaceAll("[^A-Za-z0-9._-]+", "_") + "-" + Hash.sha256(name, HASH_BYTES);
    }
}
