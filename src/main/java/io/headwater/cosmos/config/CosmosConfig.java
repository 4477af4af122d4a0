package io.headwater.cosmos.config;

import io.headwater.config.ConfigGroup;
import io.headwater.config.Globs;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ParsingValidator;
import io.headwater.config.TableMatcher;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.model.Table;
import java.util.function.Predicate;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;

/** The settings that say which containers to follow, and how. */
public record CosmosConfig(HeadwaterConfig settings) {
    public static final String DATABASE = "cosmos.database";
    public static final String INCLUDE = "cosmos.include";
    static final String EXCLUDE = "cosmos.exclude";
    public static final String FEED = "cosmos.feed";
    public static final String DELETE_WHEN = "cosmos.delete.when";
    static final String MAX_UNITS = "cosmos.max.ru.per.second";

    public static void define(ConfigDef definition) {
        new ConfigGroup(definition, "Cosmos DB containers")
                .text(DATABASE, ConfigDef.NO_DEFAULT_VALUE, Importance.HIGH, "Database")
                .doc("The database whose containers are followed.")
                .text(INCLUDE, "*", Importance.HIGH, "Containers")
                .valid(Globs.VALID)
                .doc(
                        "Globs for the containers to follow, with or without the database. Containers created later are picked up.")
                .text(EXCLUDE, "", Importance.MEDIUM, "Containers left out")
                .valid(Globs.VALID)
                .doc("Globs for containers to leave out, such as `*leases`.")
                .choice(FEED, FeedMode.LATEST, Importance.HIGH, "Change feed")
                .doc(
                        "`latest` gives each item's newest state; deletes are found by comparing containers with their topics, every 24 h by default. `all-versions` gives every create, replace and delete, and needs continuous backup.")
                .text(DELETE_WHEN, "", Importance.MEDIUM, "Delete when")
                .valid(new ParsingValidator("[<container>:]<field>[=<value>], separated by commas", DeleteMarks::parse))
                .doc(
                        "The mark by which an application deletes an item: a field's presence, as in `ttl`, or its value, as in `deleted=true`. A marked item is sent as a delete and a tombstone.")
                .integer(MAX_UNITS, 0, Importance.MEDIUM, "Request units a second")
                .valid(Range.atLeast(0))
                .doc(
                        "The most request units that the connector spends in a second, shared evenly by its tasks, or 0 for no limit.");
    }

    public String database() {
        return settings.text(DATABASE);
    }

    /** Whether a container's name is included and not excluded. */
    public Predicate<String> containers() {
        TableMatcher include = TableMatcher.parse(settings.text(INCLUDE));
        TableMatcher exclude = TableMatcher.parse(settings.text(EXCLUDE));
        return name -> {
            Table table = new Table(database(), name);
            return (include.isEmpty() || include.matches(table)) && !exclude.matches(table);
        };
    }

    public FeedMode feed() {
        return settings.choice(FEED, FeedMode.class);
    }

    public DeleteMarks deleteMarks() {
        return DeleteMarks.parse(settings.text(DELETE_WHEN));
    }

    public double unitsPerSecondOfTask() {
        return settings.getInt(MAX_UNITS) / (double) settings.taskCount();
    }
}
