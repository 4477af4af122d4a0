package io.headwater.record;

import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.config.TopicTemplate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Gives tables their topics, and refuses two that would share one by accident. Safe on any thread. */
final class Topics {
    private final RecordConfig settings;
    private final TopicTemplate template;
    /** By the name that Kafka compares, in which a dot is an underscore. */
    private final Map<String, Table> claims = new ConcurrentHashMap<>();

    Topics(RecordConfig settings) {
        this.settings = settings;
        this.template = settings.topicTemplate();
    }

    String of(Table table) {
        return template.topic(settings.topicPrefix(), table);
    }

    String status() {
        return settings.topicPrefix() + ".status";
    }

    String transactions() {
        return settings.topicPrefix() + ".transaction";
    }

    /** Whether the status, the transactions or a table has this topic, or one that Kafka takes for it. */
    boolean isTaken(String topic) {
        String name = compared(topic);
        return name.equals(compared(status())) || name.equals(compared(transactions())) || claims.containsKey(name);
    }

    String claim(Table table) {
        String topic = of(table);
        if (compared(topic).equals(compared(status()))) {
            throw SourceException.fatal("The topic of " + table + " would be the status topic, " + status()
                    + ". Change topic.template, or exclude that table.");
        }
        if (settings.transactions().enabled() && compared(topic).equals(compared(transactions()))) {
            throw SourceException.fatal("The topic of " + table + " would be that of the transactions, "
                    + transactions() + ". Change topic.template, or exclude that table.");
        }
        Table other = claims.computeIfAbsent(compared(topic), name -> table);
        if ((template.namesDatabase() && !other.database().equals(table.database()))
                || (template.namesTable() && !other.name().equals(table.name()))) {
            throw SourceException.fatal("The topics of " + other + " (" + of(other) + ") and " + table + " (" + topic
                    + ") are one name to Kafka, which does not tell '.' from '_'. Exclude one of the two, or keep them "
                    + "apart with a template such as topic.template=${prefix}.${database}-${table}.");
        }
        if (!settings.keyFields(other).equals(settings.keyFields(table))
                || !typeOverrides(other).equals(typeOverrides(table))) {
            throw SourceException.fatal(other + " and " + table + " share the topic " + topic + ", and so its schemas. "
                    + "Give them the same key.fields and schema.types, or separate topics with topic.template.");
        }
        return topic;
    }

    /** Once no table has the topic. */
    void release(String topic) {
        claims.remove(compared(topic));
    }

    private List<String> typeOverrides(Table table) {
        return settings.typeOverrides(table).stream()
                .map(override -> override.path() + override.action())
                .toList();
    }

    private static String compared(String topic) {
        return topic.replace('.', '_');
    }
}
