package io.headwater.audit;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.model.value.Hash;
import io.headwater.replay.TopicClient;
import io.headwater.replay.TopicCursor;
import io.headwater.replay.TopicIndex;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The topics' side of the audit: it decodes their records into the index that reconciliation uses too. */
final class ReplayedTopics {
    private final Set<String> topics;
    private final TopicCursor cursor;
    private final TopicIndex index;
    final RecordDecoder decoder;
    private final Progress progress;
    private final Truncations truncations = new Truncations();

    ReplayedTopics(Set<String> topics, TopicClient client, TopicIndex index, RecordDecoder decoder, Progress progress) {
        this.topics = topics;
        this.cursor = new TopicCursor(client);
        this.index = index;
        this.decoder = decoder;
        this.progress = progress;
    }

    /** Reads to the topics' present ends, from where the last call left them. */
    void readOn() {
        cursor.extend(topics);
        readAll(cursor, this::replay);
        if (!truncations.isEmpty()) {
            forEachRow((record, row) -> {
                if (truncations.end(record, decoder.value(record))) {
                    index.remove(record);
                }
            });
        }
    }

    /** Reads the topics again, for the records that no later one has replaced, each with the hash of its row. */
    void forEachRow(ObjLongConsumer<ConsumerRecord<byte[], byte[]>> action) {
        readAll(cursor.rewound(), record -> index.rowOf(record).ifPresent(row -> action.accept(record, row)));
    }

    void replay(ConsumerRecord<byte[], byte[]> record) {
        String key = decoder.key(record);
        JsonNode value = decoder.value(record);
        if (decoder.isTruncation(value)) {
            truncations.add(record, value);
        } else if (decoder.isDelete(value)) {
            index.remove(record);
        } else {
            index.put(record, Hash.add(index.seed(), key), decoder.digest(record, value));
        }
    }

    private void readAll(TopicCursor pass, Consumer<ConsumerRecord<byte[], byte[]>> reader) {
        long[] left = {pass.remaining()};
        pass.read(record -> {
            reader.accept(record);
            progress.still("Reading topics: about " + --left[0] + " records to go.");
            return true;
        });
    }
}
