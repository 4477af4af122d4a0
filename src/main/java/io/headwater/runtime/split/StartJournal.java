package io.headwater.runtime.split;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.type.TypeReference;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.Start;
import io.headwater.model.SourceException;
import io.headwater.model.value.Hash;
import io.headwater.model.value.Json;
import io.headwater.offset.OffsetFormat;
import io.headwater.offset.SplitOffset;
import io.headwater.record.RecordFactory;
import io.headwater.record.Status;
import io.headwater.record.layout.Message;
import io.headwater.record.layout.RowHeader;
import io.headwater.replay.TopicClient;
import io.headwater.replay.WrittenRecords;
import io.headwater.runtime.StaleRowPolicy;
import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a first start in the status topic, so that rows need not wait for the worker to store it: that of {@code
 * start.from=now}, or of a snapshot that no sweep follows. A later record says when the worker has stored it. From then
 * on the offsets alone count, and a reset starts anew.
 */
final class StartJournal {
    static final String KIND = "start-position";

    private static final String HEADER = "headwater.start";

    /** Hashes of the connector's name and of the split, and the offset's JSON in base64, or nothing once it is stored. */
    private static final Pattern TEXT = Pattern.compile("hwp1/(\\p{XDigit}+/\\p{XDigit}+)/([\\w-]*)");

    private record JournalEntry(String key, String packed, long timestamp) {}

    private final String writer;
    private final boolean enabled;
    private final RecordFactory records;
    private final Supplier<TopicClient> clients;
    private @Nullable Map<String, JournalEntry> latest;

    StartJournal(HeadwaterConfig settings, RecordFactory records, Supplier<TopicClient> clients) {
        this.writer = Integer.toHexString(RowHeader.writerOf(settings.connectorName())) + "/";
        StaleRowPolicy staleRows = new StaleRowPolicy(settings);
        this.enabled = staleRows.config().readsTopics()
                && (settings.start() instanceof Start.Now
                        || (settings.start() instanceof Start.Snapshot && !staleRows.reconcilesAll()));
        this.latest = enabled ? null : Map.of();
        this.records = records;
        this.clients = clients;
    }

    boolean isEnabled() {
        return enabled;
    }

    /** The starts of those splits that no earlier task has seen stored. Blocks. */
    synchronized Map<String, SplitOffset> unconfirmed(List<String> splits) {
        Map<String, SplitOffset> starts = new HashMap<>();
        for (String split : latest().isEmpty() ? List.<String>of() : splits) {
            JournalEntry entry = latest().get(key(split));
            if (entry != null && !entry.packed.isEmpty()) {
                starts.put(split, unpack(entry.packed));
            }
        }
        return starts;
    }

    /** When the connector first ran: this time, unless a start that is not stored tells of an earlier one. Blocks. */
    synchronized long firstStartMillis(long millis) {
        return latest().values().stream()
                .filter(entry -> !entry.packed.isEmpty())
                .mapToLong(entry -> unpack(entry.packed).metadata().beganMillis())
                .reduce(millis, Math::min);
    }

    Message carrying(String split, SplitOffset start) {
        byte[] json = Json.write(OffsetFormat.write(start)).getBytes(UTF_8);
        String packed = Base64.getUrlEncoder().withoutPadding().encodeToString(json);
        return record(split, "The header holds the start, until the worker has stored it.", packed);
    }

    Message stored(String split) {
        return record(split, "The worker has stored the start.", "");
    }

    /** Whether the next task would find the start that was written here. Blocks. */
    boolean canReadBack(RecordMetadata written) {
        try (TopicClient client = clients.get()) {
            return written.topic().equals(records.statusTopic())
                    && WrittenRecords.find(client, written)
                            .filter(record -> entryOf(record) != null)
                            .isPresent();
        }
    }

    private Map<String, JournalEntry> latest() {
        if (latest == null) {
            Map<String, JournalEntry> entries = new HashMap<>();
            try (TopicClient client = clients.get()) {
                client.readAll(List.of(records.statusTopic()), record -> {
                    JournalEntry entry = entryOf(record);
                    if (entry != null && entry.key.startsWith(writer)) {
                        entries.merge(entry.key, entry, (one, next) -> one.timestamp > next.timestamp ? one : next);
                    }
                    return true;
                });
            }
            latest = entries;
        }
        return latest;
    }

    private Message record(String split, String message, String packed) {
        return records.status(new Status(KIND, split, null, message, null, null))
                .withHeader(HEADER, "hwp1/" + key(split) + "/" + packed);
    }

    private String key(String split) {
        return writer + Long.toHexString(Hash.add(0, split));
    }

    private static @Nullable JournalEntry entryOf(ConsumerRecord<byte[], byte[]> record) {
        Matcher parts = TEXT.matcher(RowHeader.textAmong(record.headers(), HEADER));
        return parts.find() ? new JournalEntry(parts.group(1), parts.group(2), record.timestamp()) : null;
    }

    private SplitOffset unpack(String packed) {
        try {
            return OffsetFormat.read(Json.MAPPER.readValue(
                    Base64.getUrlDecoder().decode(packed), new TypeReference<Map<String, Object>>() {}));
        } catch (IOException | IllegalArgumentException e) {
            throw SourceException.fatal("A start in " + records.statusTopic()
                    + " cannot be read. Delete that topic, or choose another start.from.");
        }
    }
}
