package io.headwater.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.record.layout.Message;
import io.headwater.replay.TopicIndex;
import io.headwater.rig.Scratch;
import io.headwater.runtime.SimulatedKafka;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One key's history in a topic against the database's rows. A record is its partition, its key's spelling and a value. */
class ComparisonTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0a1 0a2     | 2   | 1 equal, 0 missing, 0 extra, 0 differing
            0a2 0a1     | 2   | 0 equal, 0 missing, 0 extra, 1 differing
            0a1 0a-     | 1   | 0 equal, 1 missing, 0 extra, 0 differing
            0a1 0a-     |     | 0 equal, 0 missing, 0 extra, 0 differing
            0a1 1a-     |     | 0 equal, 0 missing, 1 extra, 0 differing
            0a1 1a2     |     | 0 equal, 0 missing, 1 extra, 0 differing
            1a1 0a2     | 2   | 1 equal, 0 missing, 0 extra, 0 differing
            0a1 0b1     | 1   | 0 equal, 0 missing, 1 extra, 0 differing
            0a1 0b2 0a- | 2   | 1 equal, 0 missing, 0 extra, 0 differing
            0a1         | 1 1 | 1 equal, 0 missing, 0 extra, 0 differing
            0a1         | 2 1 | 0 equal, 0 missing, 0 extra, 1 differing
            """)
    void countsTheKeyOnce(String records, String rows, String summary) throws IOException {
        SimulatedKafka kafka = new SimulatedKafka(null, 2);
        long timestamp = 0;
        for (String record : records.split(" ", -1)) {
            kafka.append(
                    new TopicPartition("t", record.charAt(0) - '0'),
                    (record.charAt(1) == 'a' ? "{\"id\":1}" : "{\"id\": 1}").getBytes(UTF_8),
                    record.endsWith("-") ? null : value(record.substring(2)),
                    new RecordHeaders(),
                    ++timestamp);
        }
        RecordDecoder decoder = decoder();
        try (TopicIndex index = new TopicIndex();
                ScannedRows scanned = new ScannedRows(decoder, index.seed())) {
            for (String row : rows == null ? new String[0] : rows.split(" ", -1)) {
                scanned.add(new Message(
                        "t", null, "{\"id\":1}".getBytes(UTF_8), null, value(row), null, null, null, 0, null));
            }
            Progress silent = new Progress(new PrintStream(OutputStream.nullOutputStream(), true, UTF_8));
            ReplayedTopics topics = new ReplayedTopics(Set.of("t"), kafka, index, decoder, silent);
            topics.readOn();
            List<String> listed = new ArrayList<>();

            Comparison comparison = new Comparison(scanned, topics, index, listed::add);

            assertThat(comparison.summary()).startsWith(summary);
            assertThat(listed).hasSize((int) comparison.differences()).allMatch(line -> line.endsWith(" t {\"id\":1}"));
        }
    }

    private static byte[] value(String version) {
        return ("{\"after\":{\"version\":" + version + "}}").getBytes(UTF_8);
    }

    private static RecordDecoder decoder() throws IOException {
        Path config = Scratch.write(
                Scratch.folder("audit").resolve("c.properties"),
                "connector.class=MongoDbSource\nmongodb.uri=mongodb://127.0.0.1\ntopic.prefix=p");
        return new RecordDecoder(AuditedConnector.read(AuditOptions.parse(List.of(config.toString()))));
    }
}
