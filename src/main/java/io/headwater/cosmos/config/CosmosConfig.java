package io.headwater.cosmos.config;

import io.headwater.config.ConfigGroup;
import io.headwater.config.EnumValidator;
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
                .define(
                        DATABASE,
                        ConfigDef.Type.STRING,
                        ConfigDef.NO_DEFAULT_VALUE,
                        null,
                        Importance.HIGH,
                        "Database",
                        "The database whose containers are followed.")
                .define(
                        INCLUDE,
                        ConfigDef.Type.STRING,
                        "*",
                        Globs.VALID,
                        Importance.HIGH,
                        "Containers",
                        "Globs for the containers to follow, with or without the database. Containers created later are picked up.")
                .define(
                        EXCLUDE,
                        ConfigDef.Type.STRING,
                        "",
                        Globs.VALID,
                        Importance.MEDIUM,
                        "Containers left out",
                        "Globs for containers to leave out, such as `*leases`.")
                .define(
                        FEED,
                        ConfigDef.Type.STRING,
                        "latest",
                        new EnumValidator<>(FeedMode.class),
                        Importance.HIGH,
                        "Change feed",
                        "`latest` gives each item's newest state, and no deletes. `all-versions` gives every create, replace and delete, and needs continuous backup.")
                .define(
                        DELETE_WHEN,
                        ConfigDef.Type.STRING,
                        "",
                        new ParsingValidator(
                                "[<container>:]<field>[=<value>], separated by commas", DeleteMarks::parse),
                        Importance.MEDIUM,
                        "Delete when",
                        "The mark by which an application deletes an item: a field's presence, as in `ttl`, or its value, as in `deleted=true`. A marked item is sent as a delete and a tombstone.")
                .define(
                        MAX_UNITS,
                        ConfigDef.Type.INT,
                        0,
                        Range.atLeast(0),
                        Importance.MEDIUM,
                        "Request units a second",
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
