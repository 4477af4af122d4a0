package io.headwater.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.Start;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.Table;
import io.headwater.mongodb.config.MongoConfig;
import io.headwater.mongodb.position.MongoStartPosition;
import io.headwater.record.config.RecordConfig;
import io.headwater.rig.LocalTask;
import io.headwater.rig.Wait;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings as people type them. Nothing here connects. */
class MongoConfigTest {
    private static Map<String, String> config(String... settings) {
        Map<String, String> config = Capture.settings("mongodb.uri", "mongodb://127.0.0.1:1", "topic.prefix", "shop");
        config.putAll(Capture.settings(settings));
        return config;
    }

    private static HeadwaterConfig parse(String... settings) {
        return ConnectorConfigs.parse(new MongoType(), config(settings));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            mongodb.uri        | mongo://me:hunter2@host                       | mongodb://user:password@host
            mongodb.uri        | mongodb://me:hunter2@:x@host                  | percent-encode
            mongodb.include    | shop                                          | shop.*
            mongodb.streams    | 17                                            | 16
            mongodb.inclde     | shop.*                                        | nearest is mongodb.include
            Fields.Exclude     | ssn                                           | nearest is fields.exclude
            field.exclude.list | shop.users.ssn                                | fields.exclude
            exclude_fields     | ssn                                           | fields.exclude
            mongodb.uri        | ${env:MONGODB_URI}                            | config.providers
            start.from         | beginning                                     | snapshot, now, earliest
            start.time         | 01/02/2026                                    | year first
            start.time         | 2026-02-30                                    | no such time
            start.time         | 2026-02-01                                    | only with start.from=time
            operations         | create, upsert                                | create, update and delete
            heartbeat.interval | 30                                            | its unit
            snapshot.again     | orders                                        | <table>:<tag>
            mongodb.pipeline   | [{$match: {a: 1}                              | JSON list
            mongodb.pipeline   | [{$replaceRoot: {newRoot: '$fullDocument'}}]  | $replaceRoot
            mongodb.pipeline   | [{$redact: '$$PRUNE'}]                        | $redact
            mongodb.pipeline   | [{$unset: 'ssn'}]                             | fullDocument.<field>
            mongodb.pipeline   | [{$unset: 'fullDocument._id'}]                | not its _id
            mongodb.pipeline   | [{$set: {'fullDocument.all': '$$ROOT'}}]      | whole event
            mongodb.pipeline   | [{$set: {'fullDocument.t': '$clusterTime'}}]  | snapshot rows
            mongodb.pipeline   | [{$match: {$or: [{'fullDocument.a': 1}, {'updateDescription.removedFields': 'a'}]}}] | of their own
            """)
    void aWrongSettingIsRefusedOnItsOwnKeyWithTheFix(String setting, String value, String fix) {
        List<ConfigValue> refused = new MongoDbSourceConnector()
                .validate(config(setting, value)).configValues().stream()
                        .filter(result -> !result.errorMessages().isEmpty())
                        .toList();

        assertThat(refused).extracting(ConfigValue::name).containsExactly(setting);
        assertThat(refused.get(0).errorMessages().toString()).contains(fix).doesNotContain("hunter2");
    }

    @Test
    void aConnectorThatStartsAgainBeforeItsFirstOffsetGivesTheSameTaskConfigs() {
        List<Map<String, String>> first = taskConfigs();
        long began = System.currentTimeMillis();
        Wait.forThis("the clock to move").until(() -> System.currentTimeMillis() > began);

        assertThat(taskConfigs()).hasSize(1).isEqualTo(first);
    }

    private static List<Map<String, String>> taskConfigs() {
        MongoDbSourceConnector connector = new MongoDbSourceConnector();
        LocalTask task = new LocalTask(connector, config(), new LocalTask.Offsets());
        try (task) {
            return connector.taskConfigs(1);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "2026-01-31T09:30:00Z",
        "2026-01-31 09:30",
        "2026/01/31 10:30:00 +01:00",
        "2026-01-31t09:30:00.000 utc",
        "2026-01-31T04:30-0500",
        "1769851800",
        "1769851800000"
    })
    void aTimeCanBeSpeltInManyWays(String time) {
        assertThat(parse("start.from", " TIME ", "start.time", time).start())
                .isEqualTo(new Start.Time(Instant.parse("2026-01-31T09:30:00Z")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            shop.*            | shop.a.b      | true
            shop.*            | shopping.a    | false
            shop.order?       | shop.orders   | true
            shop.a+b(c        | shop.a+b(c    | true
            shop.a\\*b\\,c    | shop.a*b,c    | true
            shop.a\\*b        | shop.axb      | false
            *.*é*x            | shop.caféxx   | true
            *                 | admin.users   | false
            *                 | a.system.js   | false
            """)
    void globsMatchNamesAsText(String glob, String name, boolean captured) {
        String[] parts = name.split("\\.", 2);
        assertThat(new MongoConfig(parse("mongodb.include", glob)).namespaces.captures(new Table(parts[0], parts[1])))
                .isEqualTo(captured);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{$unset: 'fullDocument.ssn'}", "{$match: {'fullDocument.open': true}}"})
    void aStageOnTheDocumentIsRefusedWhereChangedPathsWouldLeak(String pipeline) {
        assertThat(new MongoConfigCheck(new MongoConfig(parse("updates", "changes", "mongodb.pipeline", pipeline)))
                        .problems())
                .extracting(ConfigProblem::setting)
                .containsExactly("mongodb.pipeline");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {$unset: 'fullDocument.place'}                        | true
            {$unset: 'fullDocument.place.note'}                   | false
            {$set: {'fullDocument.place.zone': 1}}                | true
            {$set: {'fullDocument.places': 1}}                    | false
            {$project: {'fullDocument.name': 1}}                  | true
            {$project: {fullDocument: {name: 1, place: 1}}}       | false
            {$project: {'fullDocument.place': '$fullDocument.x'}} | true
            {$match: {'fullDocument.place.zone': 1}}              | false
            """)
    void aPipelineMayNotAlterAShardKey(String pipeline, boolean refused) {
        assertThat(new MongoConfig(parse("mongodb.pipeline", pipeline))
                        .shardKeyProblem(new Table("shop", "rows"), List.of("place.zone"))
                        .isPresent())
                .isEqualTo(refused);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {$match: {'fullDocument.a': 1, 'ns.coll': 'rows', 'documentKey._id.day': 1}}                       | false
            {$match: {operationType: {$in: ['insert', 'update', 'replace', 'delete']}}}                        | false
            [{$match: {'fullDocument.a': 1}}, {$set: {'fullDocument.op': '$operationType'}}]                   | false
            [{$set: {'fullDocument.op': '$operationType'}}, {$match: {'fullDocument.op': 'insert'}}]           | true
            {$match: {operationType: {$in: ['insert', 'update', 'replace']}}}                                  | true
            {$match: {'updateDescription.updatedFields.a': 1}}                                                 | true
            {$match: {$or: [{'fullDocument.a': 1}, {'fullDocumentBeforeChange.a': 1}]}}                        | true
            {$match: {'documentKey.zone': 1}}                                                                  | true
            {$match: {$expr: {$gt: ['$fullDocument.until', '$$NOW']}}}                                         | true
            """)
    void aConditionOnMoreThanTheDocumentMakesTheTopicALog(String pipeline, boolean log) {
        assertThat(new RecordConfig(parse("mongodb.pipeline", pipeline)).isLog(new Table("shop", "rows")))
                .isEqualTo(log);
    }

    @Test
    void uniqueKeysNeedEveryOperation() {
        assertThat(new RecordConfig(parse("key.fields", "sku", "key.unique", "true", "operations", "create,update"))
                        .problems())
                .extracting(ConfigProblem::setting)
                .containsExactly("key.unique");
    }

    @Test
    void anOffsetFromAnUnfinishedSnapshotIsRefused() {
        assertThatThrownBy(() -> MongoStartPosition.parse("{\"sec\": 1, \"ord\": 1, \"initsync\": true}"))
                .hasMessageContaining("snapshot");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "TOKEN",
                " 'TOKEN',",
                "{_data: 'TOKEN'}",
                "{offset: {_data: 'TOKEN'}}",
                "{offsets: [{partition: {ns: 'shop'}, offset: {resume_token: 'TOKEN'}}]}"
            })
    void aResumeTokenIsFoundAsItIsPasted(String pasted) {
        String token = "8265A1B2C3000000012B0429296E1404";
        assertThat(MongoStartPosition.parse(pasted.replace("TOKEN", token)).data())
                .isEqualTo(token);
    }

    @Test
    void severalOffsetsAreRefused() {
        assertThatThrownBy(() -> MongoStartPosition.parse("{offsets: [{offset: {}}, {offset: {}}]}"))
                .hasMessageContaining("has 2 offsets");
    }
}
