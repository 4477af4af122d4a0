package io.headwater.runtime;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ReconcileConfig;
import io.headwater.model.SourceException;
import io.headwater.offset.StoredOffsets;
import io.headwater.record.RecordFactory;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.layout.RowHeader;
import io.headwater.record.layout.SchemaHeader;
import io.headwater.record.schema.TopicSchema;
import io.headwater.replay.TopicClient;
import io.headwater.replay.WrittenRecords;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps schemas in the status topic until the worker has stored them. Each schema notice carries its schema in a
 * {@link SchemaHeader}, and a later record says when that is among the offsets. A task that starts reads back the
 * schemas that have no such record. From then on the offsets alone count, so resetting them forgets a schema.
 */
public final class SchemaJournal {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaJournal.class);

    private final String connector;
    private final int writer;
    private final boolean enabled;
    private final boolean hasTransforms;
    private final int maxHeaderBytes;
    private final Supplier<TopicClient> clients;
    private final AtomicLong sequence = new AtomicLong();

    /** By topic, the schemas that were read back, until the worker has stored them or later ones. */
    private final Map<String, Map<String, Object>> unstored = new ConcurrentHashMap<>();

    /** The topics that are known to have a schema among the offsets. */
    private final Set<String> storedTopics = ConcurrentHashMap.newKeySet();

    private volatile String statusTopic = "";

    public SchemaJournal(HeadwaterConfig settings, Supplier<TopicClient> clients) {
        ReconcileConfig kafka = new ReconcileConfig(settings);
        RecordConfig records = new RecordConfig(settings);
        this.connector = settings.connectorName();
        this.writer = RowHeader.writerOf(connector);
        this.enabled = kafka.readsTopics() && records.typed();
        this.hasTransforms = kafka.hasTransforms();
        this.maxHeaderBytes = records.maxBytes() / 2;
        this.clients = clients;
    }

    /** Finds the schemas that rows have used and the worker has not stored. Blocks. */
    void readBack(String statusTopic, StoredOffsets offsets) {
        this.statusTopic = statusTopic;
        if (!enabled) {
            return;
        }
        var unused = succeeds(client -> {
            Map<String, SchemaHeader> latest = latestHeaders(client, statusTopic, writer);
            latest.values().forEach(header -> sequence.accumulateAndGet(header.sequence(), Math::max));
            latest.values().removeIf(header -> header.packed().isEmpty());
            Map<String, Map<String, Object>> stored = offsets.schemas(latest.keySet());
            storedTopics.addAll(stored.keySet());
            latest.forEach((topic, header) -> recover(header, stored.get(topic), client));
        });
    }

    /** The schema that was read back for a topic, while the worker has not stored it. */
    public @Nullable Map<String, ?> unstored(String topic) {
        return unstored.get(topic);
    }

    /** Notes that the offsets hold a schema of this topic, if perhaps not the latest. */
    void foundInOffsets(String topic) {
        if (enabled) {
            storedTopics.add(topic);
        }
    }

    /** The header for a schema's notice, or null if the notice cannot carry it. */
    public @Nullable SchemaHeader carrying(String topic, Map<String, ?> schema) {
        SchemaHeader header = enabled ? header(topic, SchemaHeader.pack(schema)) : null;
        return header == null || header.packed().length() > maxHeaderBytes ? null : header;
    }

    /** Notes that the worker has stored a topic's latest schema, and returns the header that says so, if any is due. */
    public @Nullable SchemaHeader stored(String topic) {
        if (!enabled) {
            return null;
        }
        storedTopics.add(topic);
        unstored.remove(topic);
        return header(topic, "");
    }

    /** Whether the next task would find this header where it was written. Blocks. */
    public boolean canReadBack(SchemaHeader header, RecordMetadata written) {
        return succeeds(client -> {
            if (!written.topic().equals(statusTopic)) {
                throw SourceException.fatal("A transform sends the status records to " + written.topic() + ".");
            }
            var record = WrittenRecords.find(client, written)
                    .orElseThrow(() -> SourceException.fatal(
                            ReconcileConfig.BOOTSTRAP_SERVERS + " is not the cluster that the worker writes to."));
            if (!header.equals(SchemaHeader.among(record.headers()))) {
                throw SourceException.fatal(
                        "A transform or the header converter removes the header " + SchemaHeader.NAME + ".");
            }
        });
    }

    private SchemaHeader header(String topic, String packed) {
        long next = sequence.updateAndGet(last -> Math.max(last + 1, System.currentTimeMillis()));
        return new SchemaHeader(writer, next, topic, !storedTopics.contains(topic), packed);
    }

    /** By topic, the last header that a connector has sent for its schema. Blocks. */
    public static Map<String, SchemaHeader> latestHeaders(TopicClient client, String statusTopic, int writer) {
        Map<String, SchemaHeader> latest = new HashMap<>();
        client.readAll(List.of(statusTopic), record -> {
            SchemaHeader header = SchemaHeader.among(record.headers());
            if (header != null && header.writer() == writer) {
                latest.merge(header.topic(), header, (one, other) -> one.sequence() > other.sequence() ? one : other);
            }
            return true;
        });
        return latest;
    }

    /**
     * Offsets that lack a schema were reset, unless this is a topic's first. A crash before the first commit looks just
     * like a reset, so that schema is kept for as long as its topic has records.
     */
    private void recover(SchemaHeader header, @Nullable Map<String, ?> stored, TopicClient client) {
        try {
            Map<String, Object> schema = header.schema();
            RecordFactory.checkSchemaOffset(schema);
            if (stored == null
                    ? header.first() && mayHaveRecords(header.topic(), client)
                    : TopicSchema.continues(schema, stored)) {
                unstored.put(header.topic(), schema);
            }
        } catch (IllegalArgumentException e) {
            LOG.warn(
                    "{}: the schema of {} in {} is ignored: {}",
                    connector,
                    header.topic(),
                    statusTopic,
                    e.getMessage());
        }
    }

    private boolean mayHaveRecords(String topic, TopicClient client) {
        return hasTransforms || !client.writtenTopics(List.of(topic)).isEmpty();
    }

    /** An outage is thrown, and so waited out. */
    private boolean succeeds(Consumer<TopicClient> read) {
        try (TopicClient client = clients.get()) {
            read.accept(client);
            return true;
        } catch (SourceException e) {
            if (e.kind() == SourceException.Kind.OUTAGE) {
                throw e;
            }
            LOG.warn(
                    "{}: Schemas cannot be read back from {}, so rows with new fields wait for the worker's offset commit. {}",
                    connector,
                    statusTopic,
                    e.getMessage());
            return false;
        }
    }
}
