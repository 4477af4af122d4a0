package io.headwater.runtime.reconcile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.model.Change;
import io.headwater.model.Dialect;
import io.headwater.model.Identity;
import io.headwater.model.Operation;
import io.headwater.model.Origin;
import io.headwater.model.RowKey;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.mongodb.MongoDbSourceConnector;
import io.headwater.record.AvroBytes;
import io.headwater.record.Recorder;
import io.headwater.record.layout.Message;
import io.headwater.record.layout.RowHeader;
import io.headwater.runtime.reconcile.recognize.KeyDecoder;
import io.headwater.runtime.reconcile.recognize.RowRecognizer;
import io.headwater.runtime.reconcile.recognize.SourceFinder;
import io.headwater.runtime.reconcile.recognize.TopicRow;
import io.headwater.spi.DatabaseType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.storage.HeaderConverter;
import org.apache.kafka.connect.storage.SimpleHeaderConverter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Records as version 0.2.1 wrote them are told by their key and their source alone. */
class RowsWithoutHeaderTest {
    private static final DatabaseType TYPE = new MongoDbSourceConnector().type();
    private static final Dialect DIALECT = TYPE.dialect();

    /** The connector's own name is a likely one for a prefix, a database or a table. */
    private static final List<String> NAMES = List.of("mongodb", "shop", "a-long-name-".repeat(7), "x");

    private final Random random = new Random(1);

    enum Encoding {
        JSON,
        JSON_WITH_SCHEMAS,
        AVRO_WITH_ID_IN_HEADERS,
        AVRO_WITH_SHORT_ID,
        AVRO_WITH_LONG_ID;

        byte[] of(Object data) {
            Struct struct = (Struct) data;
            return switch (this) {
                case JSON, JSON_WITH_SCHEMAS -> json().fromConnectData("t", struct.schema(), struct);
                case AVRO_WITH_ID_IN_HEADERS -> AvroBytes.of(struct, 0);
                case AVRO_WITH_SHORT_ID -> AvroBytes.of(struct, 5);
                case AVRO_WITH_LONG_ID -> AvroBytes.of(struct, 9);
            };
        }

        JsonConverter json() {
            JsonConverter converter = new JsonConverter();
            converter.configure(Map.of("schemas.enable", this == JSON_WITH_SCHEMAS), false);
            return converter;
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRowIsRecognisedByItsOwnConnectorAlone(Encoding encoding) {
        for (int i = 0; i < 60; i++) {
            String prefix = oneOf(NAMES);
            Table table = new Table(oneOf(NAMES), oneOf(NAMES));
            boolean merged = random.nextBoolean();
            Identity identity = new Identity(Stream.generate(this::keyPart)
                    .limit(DIALECT.keyFields().size())
                    .toList());
            Map<String, String> settings = new HashMap<>(Map.of("mongodb.uri", "mongodb://127.0.0.1"));
            settings.put("topic.prefix", prefix);
            settings.put("topic.template", merged ? "all" : "");
            settings.put("record.shape", oneOf(List.of("envelope", "envelope", "row")));
            ConsumerRecord<byte[], byte[]> record = encode(
                    new Recorder(TYPE, settings).write(create(table, identity)).get(0), encoding);

            assertThat(recognizer(prefix, table, merged).recognize(record))
                    .as("%s in %s", table, settings)
                    .isEqualTo(
                            new TopicRow.Own(new RowKey(table, DIALECT.keyFields(), identity.parts()), identity, 0, 0));
            assertThat(recognizer("another", table, merged).recognize(record)).isEqualTo(TopicRow.Other.FOREIGN);
            assertThat(recognizer(prefix, new Table("other", "rows"), merged).recognize(record))
                    .isEqualTo(TopicRow.Other.NO_ROW);
        }
    }

    @Test
    void anyOtherBytesAreNoRowOfOurs() {
        RowRecognizer recognizer = recognizer("p", Recorder.TABLE, false);
        List<String> starts = List.of("", "{", "{\"source\":{\"connector\":", "\u000emongodb", "\u000emongodb\u0002p");
        for (int i = 0; i < 5000; i++) {
            byte[] key = new byte[random.nextInt(12)];
            random.nextBytes(key);
            byte[] value = (oneOf(starts) + new String(key, UTF_8)).getBytes(UTF_8);

            assertThat(recognizer.recognize(new ConsumerRecord<>("t", 0, 0, key, value)))
                    .isInstanceOf(TopicRow.Other.class);
            assertThat(recognizer.keys().decode(Recorder.TABLE, value)).isNull();
        }
    }

    private static RowRecognizer recognizer(String prefix, Table table, boolean merged) {
        return new RowRecognizer(
                Set.of(table),
                1,
                DIALECT,
                new SourceFinder(DIALECT.connector(), prefix),
                new KeyDecoder(merged ? 2 : 0, any -> List.of(DIALECT.keyFields())),
                null,
                false);
    }

    /** The row itself holds what looks like another connector's source. */
    private Change create(Table table, Identity identity) {
        Value row = visitor -> {
            visitor.beginObject();
            visitor.field("source");
            visitor.beginObject();
            for (String field : List.of("connector", "name", "db", "table")) {
                visitor.field(field);
                visitor.text(field.equals("connector") ? "mongodb" : "another");
            }
            visitor.endObject();
            visitor.endObject();
        };
        Origin origin = new Origin(random.nextInt(2) * 1767139200000L, oneOf(NAMES), List.of());
        return new Change(table, Operation.CREATE, identity, row, null, row, null, origin, 1);
    }

    private ConsumerRecord<byte[], byte[]> encode(Message message, Encoding encoding) {
        ConsumerRecord<byte[], byte[]> record =
                new ConsumerRecord<>("t", 0, 0, encoding.of(message.key()), encoding.of(message.value()));
        HeaderConverter converter = random.nextBoolean() ? new SimpleHeaderConverter() : encoding.json();
        message.headers()
                .remove(RowHeader.NAME)
                .forEach(header -> record.headers()
                        .add(
                                header.key(),
                                converter.fromConnectHeader("t", header.key(), header.schema(), header.value())));
        return record;
    }

    private String keyPart() {
        return random.nextInt(8) == 0 ? null : oneOf(List.of("", "17", "é\"\n", "long ".repeat(40)));
    }

    private <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
