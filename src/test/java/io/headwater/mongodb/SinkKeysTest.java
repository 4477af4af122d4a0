package io.headwater.mongodb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.Change;
import io.headwater.model.Operation;
import io.headwater.model.Origin;
import io.headwater.model.RowKey;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DocumentKey;
import io.headwater.record.Recorder;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.layout.Message;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code key.format} and {@code json.types}, on real BSON. */
class SinkKeysTest {
    private static final String HEX = "65f0a1b2c3d4e5f600000001";
    private static final String PRIMARY = "key.format=primary";
    private static final String JSON_KEY = "key.format=json key.converter=StringConverter";
    private static final String JSON = "record.format=json value.converter=ByteArrayConverter";
    private static final List<String> IDS = List.of(
            "{$oid: '" + HEX + "'}",
            "'" + HEX + "'",
            "5",
            "'5'",
            "5.5",
            "''",
            "null",
            "'null'",
            "{a: 1}",
            "'{\"a\":1}'",
            "{$date: 0}",
            "'1970-01-01T00:00:00Z'",
            "{$timestamp: {t: 1, i: 2}}",
            "{$uuid: '00000000-0000-4000-8000-000000000001'}",
            "'00000000-0000-4000-8000-000000000001'",
            "'a\\u0000b'",
            "'a\\\\u0000b'",
            "'" + "水".repeat(2000) + "'",
            "'" + "水".repeat(2001) + "'");

    @Test
    void aPrimaryKeyIsOneToOneAndFitsAnIndex() {
        for (String settings : List.of(PRIMARY, PRIMARY + " key.fields=_id key.unique=true")) {
            List<Struct> keys = IDS.stream()
                    .flatMap(id -> Stream.of("", ", region: 'eu'")
                            .limit(settings.equals(PRIMARY) ? 2 : 1)
                            .map(shard -> "{_id: " + id + shard + "}"))
                    .map(row -> (Struct) write(settings, row).key())
                    .toList();

            assertThat(keys).doesNotHaveDuplicates();
            assertThat(keys.stream().flatMap(key -> Stream.of(key.getString("_key"), key.getString("_key_scope"))))
                    .allMatch(part -> part.getBytes(UTF_8).length <= 1024 && part.indexOf(0) < 0);
        }
    }

    @Test
    void aPrimaryKeyIsTheTextOfTheRowsId() {
        for (int i : List.of(0, 1, 2, 3, 4, 5, 12, 13, 14, 15)) {
            for (String keyFields : List.of("", " key.fields=_id key.unique=true")) {
                Message row = write(
                        PRIMARY + " record.shape=row schema.nested=json" + keyFields, "{_id: " + IDS.get(i) + "}");

                assertThat(((Struct) row.key()).get("_key"))
                        .isEqualTo(((Struct) row.value()).get("_id").toString());
            }
        }
    }

    @Test
    void aPrimaryKeyHasNoNameOfTheRow() {
        Message row = write(
                PRIMARY + " record.shape=row topic.template=${database}",
                "{_id: {$oid: '" + HEX + "'}, id: 1, _key: 2, _table: 3, region: 'eu'}");

        assertThat(Recorder.key(row))
                .isEqualTo("{'_key_table':'orders','_key':'%s','_key_scope':'[`objectid`,`{^region^:^eu^}`]'}"
                        .formatted(HEX)
                        .replace("'", "\"")
                        .replace("`", "\\\"")
                        .replace("^", "\\\\\\\""));
        assertThat(Recorder.value(row).fieldNames())
                .toIterable()
                .containsExactly("_id", "id", "_key__2", "_table", "region");
    }

    @Test
    void aRepairFindsTheKeyOfAnyFormatUnderAnyOther() {
        Change row = change("{_id: 5}");
        Change delete = new Change(
                row.table(), Operation.DELETE, row.identity(), row.identityFields(), null, null, null, row.origin(), 0);
        List<String> formats = List.of("key.format=identity", PRIMARY, JSON_KEY);
        for (String then : formats) {
            Recorder former = recorder(then);
            Message sent = former.write(row).get(0);
            RowKey key = former.records().key(row);
            for (String now : formats) {
                Recorder present = recorder(now).sample(List.of(row.after()));

                assertThat(present.records().repair(delete, key))
                        .hasSize(2)
                        .allMatch(repair -> repair.key().equals(sent.key())
                                && repair.keySchema().equals(sent.keySchema()));
            }
        }
    }

    @Test
    void aJsonKeyIsTheSameExactlyForEqualIds() {
        assertThat(IDS.stream().map(id -> write(JSON_KEY, "{_id: " + id + "}").key()))
                .containsExactlyElementsOf(IDS.stream()
                        .map(id -> write(JSON_KEY + " " + JSON + " json.types=exact", "{_id: " + id + "}")
                                .key())
                        .toList())
                .extracting(key -> BsonDocument.parse((String) key))
                .containsExactlyElementsOf(IDS.stream()
                        .map(id -> BsonDocument.parse("{_id: " + id + "}"))
                        .toList());
        assertThat(Stream.of("5", "5.0", "{$numberLong: '5'}", "{$numberDecimal: '5.00'}")
                        .map(id -> write(JSON_KEY, "{_id: " + id + "}").key()))
                .containsOnly("{\"_id\":5}");
    }

    @Test
    void exactJsonGivesBackEveryType() {
        String document =
                "{_id: {$numberLong: '5'}, i: 5, d: 5.0, z: -0.0, e: 1e20, n: {$numberDouble: 'NaN'}, m: {$numberDecimal: '5.00'},"
                        + " l: [{x: {$numberLong: '-1'}}], t: {$date: {$numberLong: '-5'}}, c: {$code: 'x', $scope: {y: {$numberLong: '1'}}}}";

        Message row = write(JSON + " json.types=exact record.shape=row fields.exclude=l.other", document);

        assertThat(BsonDocument.parse(new String((byte[]) row.value(), UTF_8))).isEqualTo(BsonDocument.parse(document));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            key.format=primary key.fields=a                                    | key.unique=true
            key.format=primary on.drop=truncate                                | on.drop=delete
            key.format=json                                                    | StringConverter
            key.format=json key.converter=String topic.template=all            | ${table}
            json.types=exact                                                   | record.format=json
            record.format=json value.converter=ByteArray schema.nested=json    | record.format=typed
            schema.nested=json schema.types=a.b:int64                          | Remove those entries
            """)
    void whatCannotWorkIsRefused(String settings, String remedy) {
        assertThat(new RecordConfig(ConnectorConfigs.parse(new MongoType(), config(settings))).problems())
                .singleElement()
                .asString()
                .contains(remedy);
    }

    private static Message write(String settings, String document) {
        return recorder(settings).write(change(document)).get(0);
    }

    private static Recorder recorder(String settings) {
        return new Recorder(new MongoType(), config(settings));
    }

    private static Map<String, String> config(String settings) {
        Map<String, String> config = new HashMap<>(Map.of("topic.prefix", "p", "mongodb.uri", "mongodb://localhost"));
        Stream.of(settings.split(" "))
                .map(setting -> setting.split("=", 2))
                .forEach(pair -> config.put(pair[0], pair[1]));
        return config;
    }

    /** In a collection that is sharded by {@code region}. */
    private static Change change(String document) {
        BsonSlice row = BsonSlice.of(RawBsonDocument.parse(document));
        DocumentKey key = DocumentKey.ofDocument(row, List.of("region"));
        Origin origin = new Origin(0, null, Arrays.asList((Object) null));
        return new Change(Recorder.TABLE, Operation.CREATE, key.identity(), key, null, row, null, origin, 100);
    }
}
