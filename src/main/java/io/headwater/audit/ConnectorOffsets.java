package io.headwater.audit;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.headwater.command.ConfigFiles;
import io.headwater.model.SourceException;
import io.headwater.model.value.Json;
import io.headwater.offset.OffsetFormat;
import io.headwater.offset.RuleHistory;
import io.headwater.offset.SplitOffset;
import io.headwater.offset.StoredOffsets;
import io.headwater.record.layout.RowHeader;
import io.headwater.record.schema.TopicSchema;
import io.headwater.replay.TopicClient;
import io.headwater.runtime.SchemaJournal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * What the audited connector has stored among its offsets: the schemas, which say which field a typed value goes to,
 * and the renames that its field rules follow.
 */
record ConnectorOffsets(Map<String, Map<String, ?>> schemas, Map<String, Map<String, ?>> splits) {
    private static final String FIX = " Name the workers' offset.storage.topic with --offsets-topic, or save the reply"
            + " of GET /connectors/<name>/offsets and give it with --offsets-file.";

    /** Offsets outlive their connector, and several Connect clusters can share brokers, so a topic can have many. */
    private record Holder(String connector, String offsetsTopic) {
        @Override
        public String toString() {
            return connector + " in " + offsetsTopic;
        }
    }

    private ConnectorOffsets() {
        this(new HashMap<>(), new HashMap<>());
    }

    static ConnectorOffsets read(Set<String> topics, AuditedConnector audited, AuditOptions options, TopicClient kafka)
            throws IOException {
        boolean typed = audited.records().typed();
        if (!typed && audited.records().fieldRules().values().stream().allMatch(List::isEmpty)) {
            return new ConnectorOffsets();
        }
        // A schema reaches the status topic before its rows, and leaves it only once it is among the offsets.
        Set<String> written = kafka.writtenTopics(topics);
        Map<String, Map<String, ?>> unstored = typed ? unstoredSchemas(topics, audited, kafka) : Map.of();
        ConnectorOffsets found = new ConnectorOffsets();
        if (options.offsetsFile() == null) {
            found = inKafka(topics, audited, options, kafka);
        } else {
            for (JsonNode entry : ConfigFiles.json(options.offsetsFile()).path("offsets")) {
                found.take(entry.path("partition"), entry.path("offset"), topics);
            }
        }
        for (var schema : unstored.entrySet()) {
            found.schemas.merge(
                    schema.getKey(),
                    schema.getValue(),
                    (stored, sent) -> TopicSchema.continues(sent, stored) ? sent : stored);
        }
        for (String topic : written) {
            if (typed && !found.schemas.containsKey(topic)) {
                throw SourceException.fatal("The inferred schema of " + topic + " was not found"
                        + audited.name()
                                .map(name -> " among the offsets of " + name + ". Check the config's \"name\".")
                                .orElse(".")
                        + FIX);
            }
        }
        return found;
    }

    /** Rows do not wait for the worker to store their schema, where a task could read that back. */
    private static Map<String, Map<String, ?>> unstoredSchemas(
            Set<String> topics, AuditedConnector audited, TopicClient kafka) {
        String status = audited.records().topicPrefix() + ".status";
        Map<String, Map<String, ?>> schemas = new HashMap<>();
        if (audited.name().isPresent() && kafka.topics().contains(status)) {
            SchemaJournal.latestHeaders(
                            kafka, status, RowHeader.writerOf(audited.name().get()))
                    .forEach((topic, header) -> {
                        if (topics.contains(topic) && !header.packed().isEmpty()) {
                            schemas.put(topic, header.schema());
                        }
                    });
        }
        return schemas;
    }

    RuleHistory ruleHistory() {
        List<SplitOffset> offsets = new ArrayList<>();
        splits.forEach((split, fields) -> {
            try {
                offsets.add(OffsetFormat.read(fields));
            } catch (IllegalArgumentException e) {
                throw SourceException.fatal("The stored offset of split " + split + " cannot be read: " + e.getMessage()
                        + ". Use the audit of the version that the connector runs.");
            }
        });
        return RuleHistory.of(offsets);
    }

    private static ConnectorOffsets inKafka(
            Set<String> topics, AuditedConnector audited, AuditOptions options, TopicClient kafka) {
        String own = audited.settings().original("offsets.storage.topic");
        Predicate<String> candidates = options.offsetsTopic() != null
                ? options.offsetsTopic()::equals
                : topic -> topic.equals(own) || (topic.matches("(?i)(?!__).*offset.*") && !topics.contains(topic));
        Map<Holder, ConnectorOffsets> all =
                new TreeMap<>(Comparator.comparing(Holder::connector).thenComparing(Holder::offsetsTopic));
        kafka.readAll(kafka.topics().stream().filter(candidates).toList(), record -> {
            take(record, all, topics);
            return true;
        });
        // Without a name, only a schema for one of the topics shows whose offsets these are.
        all.entrySet()
                .removeIf(holder -> !audited.name()
                                .map(holder.getKey().connector::equals)
                                .orElse(audited.records().typed())
                        || (audited.records().typed() ? holder.getValue().schemas : holder.getValue().splits)
                                .isEmpty());
        if (all.keySet().stream().map(Holder::connector).distinct().count() > 1) {
            throw SourceException.fatal("Several connectors have stored schemas for these topics: " + all.keySet()
                    + ". Put the connector's \"name\" into the config.");
        }
        // A worker prefers a connector's own offsets topic to the shared one, which may hold older entries.
        List<Holder> shared = all.keySet().stream()
                .filter(holder -> !holder.offsetsTopic.equals(own))
                .toList();
        ConnectorOffsets found = new ConnectorOffsets();
        for (Holder holder : shared) {
            ConnectorOffsets offsets = requireNonNull(all.remove(holder));
            if (!found.schemas.isEmpty() && !found.schemas.equals(offsets.schemas)) {
                throw SourceException.fatal("Several offsets topics hold different schemas: " + shared + "." + FIX);
            }
            found.putAll(offsets);
        }
        all.values().forEach(found::putAll);
        return found;
    }

    private void putAll(ConnectorOffsets other) {
        schemas.putAll(other.schemas);
        splits.putAll(other.splits);
    }

    /** The key is {@code [connector, partition]}, and a tombstone resets that partition's offset. */
    private static void take(
            ConsumerRecord<byte[], byte[]> record, Map<Holder, ConnectorOffsets> all, Set<String> topics) {
        JsonNode key = record.key() == null ? null : ConverterJson.parse(record.key());
        JsonNode value = record.value() == null ? NullNode.getInstance() : ConverterJson.parse(record.value());
        if (key != null && value != null && key.path(0).isTextual()) {
            all.computeIfAbsent(new Holder(key.path(0).asText(), record.topic()), holder -> new ConnectorOffsets())
                    .take(key.path(1), value, topics);
        }
    }

    private void take(JsonNode partition, JsonNode offset, Set<String> topics) {
        if (topics.contains(partition.path(StoredOffsets.SCHEMA).asText())) {
            put(schemas, partition.path(StoredOffsets.SCHEMA).asText(), offset);
        } else if (partition.has(StoredOffsets.SPLIT)) {
            put(splits, partition.path(StoredOffsets.SPLIT).asText(), offset);
        }
    }

    private static void put(Map<String, Map<String, ?>> offsets, String name, JsonNode offset) {
        if (offset.isObject()) {
            offsets.put(name, Json.MAPPER.convertValue(offset, new TypeReference<Map<String, Object>>() {}));
        } else {
            offsets.remove(name);
        }
    }
}
