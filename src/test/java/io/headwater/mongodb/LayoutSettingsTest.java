package io.headwater.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.Change;
import io.headwater.model.Operation;
import io.headwater.model.Origin;
import io.headwater.model.Table;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DocumentKey;
import io.headwater.record.RecordFactory;
import io.headwater.record.Recorder;
import io.headwater.record.config.RecordConfig;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What another connector's layout refuses, and how it names topics. */
class LayoutSettingsTest {
    private static final Table TABLE = new Table("shop", "line.items é");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            record.layout=Debezium mongodb.layout.before=true mongodb.layout.tombstones=false |
            record.layout=official mongodb.layout.json=Simplified mongodb.layout.document.only=true |
            record.layout=debezium key.fields=a | key.fields
            record.layout=debezium record.shape=row | record.shape
            record.layout=official record.format=json | record.format
            record.layout=official on.drop=truncate | on.drop
            record.layout=official on.oversize=reference | on.oversize
            record.layout=official value.converter=ByteArrayConverter | record.layout
            record.layout=debezium mongodb.layout.json=extended | mongodb.layout.json
            record.layout=official mongodb.layout.document.only=true updates=changes | mongodb.layout.document.only
            record.layout=official mongodb.layout.document.only=true mongodb.layout.before=true | mongodb.layout.before
            record.layout=official mongodb.uuid.legacy=java | mongodb.uuid.legacy
            record.layout=debezium updates=both | updates
            mongodb.layout.tombstones=false | mongodb.layout.tombstones
            """)
    void aSettingThatTheLayoutWouldIgnoreIsRefused(String settings, String refused) {
        HeadwaterConfig config = config(settings);
        Stream<ConfigProblem> problems =
                Stream.concat(new RecordConfig(config).problems().stream(), new MongoType().check(config).stream());
        assertThat(problems.map(ConfigProblem::setting)).isEqualTo(refused == null ? List.of() : List.of(refused));
    }

    @Test
    void topicsAreNamedWithNoHash() {
        assertThat(records("record.layout=debezium").topic(TABLE)).isEqualTo("p.shop.line.items__");
        assertThat(records("record.layout=official topic.template=${database}.${table}")
                        .topic(TABLE))
                .isEqualTo("shop.line.items__");
    }

    @Test
    void documentsWithoutTombstonesAreALog() {
        String documents = "record.layout=official mongodb.layout.document.only=true";
        assertThat(new RecordConfig(config(documents)).isLog(TABLE)).isFalse();
        assertThat(new RecordConfig(config(documents + " mongodb.layout.tombstones=false")).isLog(TABLE))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"debezium", "official"})
    void aRecordThatIsTooLargeStopsTheTaskWithItsKeyAlone(String layout) {
        RecordFactory records = records("record.layout=" + layout + " record.max.bytes=8000");
        assertThat(records.write(row("x".repeat(3000)))).hasSize(1);
        assertThatThrownBy(() -> records.write(row("secret".repeat(2000))))
                .hasMessageContainingAll("o-17", "record.max.bytes is 8000")
                .message()
                .doesNotContain("secret", "on.oversize");
    }

    @ParameterizedTest
    @ValueSource(strings = {"debezium", "official"})
    void idsThatAreNotUtf8KeepTheirOwnKeys(String layout) {
        RecordFactory records = records("record.layout=" + layout);
        List<RawBson> ids = Stream.of("caf\u00e8", "caf\u00e9", RawBson.utf8("caf\ufffd"), RawBson.utf8("caf\u00e9"))
                .flatMap(text -> Stream.of(RawBson.string(text), RawBson.document(text, RawBson.of("1"))))
                .toList();
        assertThat(ids.stream()
                        .map(id -> row(BsonSlice.of(RawBson.document("_id", id).asDocument())))
                        .map(row -> Recorder.key(records.write(row).get(0))))
                .hasSize(8)
                .doesNotHaveDuplicates();
    }

    @Test
    void theServerIsNotAskedToDropAnOutboxsMark() {
        RecordConfig records =
                new RecordConfig(config("outbox.tables=a outbox.field.mark=event fields.exclude=event,ssn"));
        assertThat(records.excludedPaths()).containsExactly(List.of("ssn"));
    }

    private static Change row(String text) {
        return row(BsonSlice.of(Capture.bson("{_id: 'o-17', text: '" + text + "'}")));
    }

    private static Change row(BsonSlice document) {
        DocumentKey key = DocumentKey.ofDocument(document, List.of());
        return new Change(
                TABLE,
                Operation.READ,
                key.identity(),
                key,
                null,
                document,
                null,
                new Origin(1, null, List.of()),
                document.size());
    }

    private static RecordFactory records(String settings) {
        HeadwaterConfig config = config(settings);
        return new RecordFactory(config, config.dialect(), topic -> null);
    }

    private static HeadwaterConfig config(String settings) {
        Map<String, String> properties = Capture.settings(settings.split("[ =]"));
        properties.putAll(Map.of("mongodb.uri", "mongodb://localhost", "topic.prefix", "p"));
        return ConnectorConfigs.parse(new MongoType(), properties);
    }
}
