package io.headwater.translate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import com.fasterxml.jackson.core.type.TypeReference;
import io.headwater.command.ConfigFiles;
import io.headwater.config.Globs;
import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.HeadwaterConnector;
import io.headwater.connect.validation.ConfigValidator;
import io.headwater.cosmos.CosmosDbSourceConnector;
import io.headwater.model.Table;
import io.headwater.mongodb.MongoDbSourceConnector;
import io.headwater.mongodb.config.MongoConfig;
import io.headwater.neo4j.Neo4jSourceConnector;
import io.headwater.record.config.RecordConfig;
import io.headwater.rig.Json;
import io.headwater.rig.Scratch;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TranslateCommandTest {
    private static final String SECRET = "s3cr@t p+ss/";
    private static final Map<String, String> PEERS = Map.of(
            "debezium", """
            name=sales
            connector.class=io.debezium.connector.mongodb.MongoDbConnector
            mongodb.connection.string=mongodb://127.0.0.1:1
            topic.prefix=sales
            """,
            "mongodb", """
            name=sales
            connector.class=com.mongodb.kafka.connect.MongoSourceConnector
            connection.uri=mongodb://app:s3cr@127.0.0.1:1
            """,
            "cosmos", """
            name=sales
            connector.class=com.azure.cosmos.kafka.connect.CosmosSourceConnector
            azure.cosmos.account.endpoint=https://127.0.0.1:1/
            azure.cosmos.account.key=s3crAAAA
            azure.cosmos.source.database.name=shop
            azure.cosmos.source.containers.includedList=[orders, stock, big things]
            """,
            "neo4j", """
            name=sales
            connector.class=org.neo4j.connectors.kafka.source.Neo4jConnector
            neo4j.uri=neo4j://127.0.0.1:1
            neo4j.authentication.basic.username=app
            neo4j.authentication.basic.password=s3cr
            neo4j.source-strategy=CDC
            neo4j.cdc.topic.all.people.patterns=(:Person{-ssn}),(:Person)-[:KNOWS]->(:Person)
            """);

    @TempDir
    Path folder;

    private record Run(int status, String printed, String messages) {
        /** The config, after a check that its connector would start with it. */
        Map<String, String> config() {
            assertThat(status).as(messages).isZero();
            Map<String, String> config =
                    Json.MAPPER.convertValue(Json.parse(printed).get("config"), new TypeReference<>() {});
            if (config.values().stream().noneMatch(ConfigFiles::isUnresolved)) {
                settings(config);
            }
            return config;
        }

        static HeadwaterConfig settings(Map<String, String> config) {
            HeadwaterConnector connector = Stream.of(
                            new MongoDbSourceConnector(), new CosmosDbSourceConnector(), new Neo4jSourceConnector())
                    .filter(one -> one.getClass().getName().equals(config.get("connector.class")))
                    .findFirst()
                    .orElseThrow();
            return new ConfigValidator(connector.type()).settings(config);
        }

        /** A table's topic, after the routers. */
        String topic(String database, String table) {
            Map<String, String> config = config();
            RecordConfig records = new RecordConfig(settings(config));
            String topic = records.topicTemplate().topic(records.topicPrefix(), new Table(database, table));
            for (String alias : Translation.items(config.getOrDefault("transforms", ""))) {
                Matcher route = Pattern.compile(config.get("transforms." + alias + ".regex"))
                        .matcher(topic);
                topic = route.matches()
                        ? route.replaceFirst(config.get("transforms." + alias + ".replacement"))
                        : topic;
            }
            return topic;
        }
    }

    @Test
    void debeziumsConfigKeepsItsTopicsFiltersAndSecrets() {
        Run run = translate(
                "debezium",
                "mongodb.user=cdc",
                "mongodb.password=" + SECRET,
                "mongodb.authsource=users",
                "mongodb.ssl.enabled=TRUE",
                "database.include.list=shop",
                "collection.include.list=shop\\\\.(orders|stock), crm.people,",
                "field.exclude.list=*.*.ssn,shop.orders.card.no:x",
                "skipped.operations=t,d",
                "capture.mode=change_streams_with_pre_image",
                "tombstones.on.delete=false",
                "provide.transaction.metadata=true",
                "snapshot.mode=when_needed",
                "max.batch.size=100",
                "value.converter.schemas.enable=false");

        assertThat(run.config())
                .contains(
                        entry("record.layout", "debezium"),
                        entry("mongodb.uri", "mongodb://127.0.0.1:1/?tls=TRUE&authSource=users"),
                        entry("mongodb.username", "cdc"),
                        entry("mongodb.password", SECRET),
                        entry("mongodb.include", "(?i)shop.orders,(?i)shop.stock"),
                        entry("fields.exclude", "*.*:ssn,(?i)shop.orders:card.`no:x`"),
                        entry("operations", "create,update"),
                        entry("updates", "changes"),
                        entry("mongodb.layout.before", "true"),
                        entry("mongodb.layout.tombstones", "false"),
                        entry("record.transactions", "true"),
                        entry("on.position.lost", "snapshot"),
                        entry("value.converter.schemas.enable", "false"));
        assertThat(new MongoConfig(Run.settings(run.config()))
                        .uri
                        .connectionString()
                        .getPassword())
                .isEqualTo(SECRET.toCharArray());
        assertThat(run.topic("shop", "fs.files")).isEqualTo("sales.shop.fs.files");
        assertThat(run.messages).contains("max.batch.size: It does not change records. See queue.max.bytes.");
        assertThat(Json.parse(run.printed).get("name").asText()).isEqualTo("sales-headwater");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "shop.*",
                "shop.orders",
                "shop[.]ord.+",
                ".*audit",
                "^(shop|crm)\\.(?:orders|a.*)$",
                "shop.fs.files",
                ".*\\.orders|crm.*"
            })
    void globsMatchWhatTheirExpressionsDid(String regex) {
        Globs globs = Globs.parse(translate("debezium", "collection.exclude.list=" + regex.replace("\\", "\\\\"))
                .config()
                .get("mongodb.exclude"));

        for (String database : List.of("shop", "shopping", "shop_fs", "crm", "audit", "SHOP")) {
            for (String collection :
                    List.of("orders", "ord", "orders2", "audit", "my.audit", "fs.files", "files", "Orders")) {
                String name = database + "." + collection;
                assertThat(globs.matches(name)).as(name).isEqualTo(name.matches("(?i)" + regex));
            }
        }
    }

    @Test
    void debeziumsNamesMatchInAnyLetterCaseButForItsTarget() {
        MongoConfig config = new MongoConfig(Run.settings(translate(
                        "debezium",
                        "database.include.list=SHOP",
                        "collection.include.list=shop.ord.*",
                        "field.exclude.list=shop.orders.ssn")
                .config()));
        Table orders = new Table("Shop", "Orders");

        assertThat(config.namespaces.captures(orders)).isTrue();
        assertThat(config.records.filter(orders).hides(List.of("ssn"))).isTrue();
        assertThat(config.records.filter(orders).hides(List.of("SSN"))).isFalse();
        assertThat(translate(
                                "debezium",
                                "capture.scope=database",
                                "capture.target=Shop",
                                "collection.include.list=shop.a")
                        .config())
                .containsEntry("mongodb.include", "Shop.(?i)a");
        assertThat(translate(
                                "debezium",
                                "capture.scope=collection",
                                "capture.target=Shop.A",
                                "collection.include.list=shop.a")
                        .config())
                .containsEntry("mongodb.include", "Shop.A");
    }

    @Test
    void neo4jsSinkIsSparedRepairs() {
        assertThat(translate("neo4j", "neo4j.cdc.topic.all.people.key-strategy=ELEMENT_ID")
                        .config())
                .containsEntry("on.stale.rows", "keep");
    }

    @Test
    void mongoDbsTopicsFollowItsPrefixSeparatorSuffixAndMap() {
        assertThat(translate("mongodb").topic("shop", "orders")).isEqualTo("shop.orders");
        Run run = translate(
                "mongodb",
                "topic.prefix=p",
                "topic.separator=-",
                "topic.suffix=s",
                "topic.namespace.map={\"shop.orders\": \"sold\", \"shop\": \"store\"}");

        assertThat(List.of(run.topic("shop", "orders"), run.topic("shop", "stock"), run.topic("crm", "fs.files")))
                .containsExactly("p-sold-s", "p-store-stock-s", "p-crm-fs.files-s");
        assertThat(translate("mongodb", "topic.namespace.map={\"*\": \"all\"}").topic("a", "b"))
                .isEqualTo("all");
    }

    @Test
    void mongoDbsDefaultsAreSpeltOutWhereOursDiffer() {
        assertThat(translate("mongodb").config()).contains(entry("start.from", "now"), entry("updates", "changes"));
        assertThat(translate(
                                "mongodb",
                                "database=shop",
                                "collection=orders",
                                "copy.existing=true",
                                "publish.full.document.only=true",
                                "pipeline=[{$match: {'fullDocument.n': 1}}]",
                                "output.json.formatter=com.mongodb.kafka.connect.source.json.formatter.SimplifiedJson")
                        .config())
                .contains(
                        entry("mongodb.include", "shop.orders"),
                        entry("start.from", "snapshot"),
                        entry("updates", "whole"),
                        entry("mongodb.pipeline", "[{$match: {'fullDocument.n': 1}}]"),
                        entry("mongodb.layout.document.only", "true"),
                        entry("mongodb.layout.tombstones", "false"),
                        entry("mongodb.layout.json", "simplified"));
    }

    @Test
    void microsoftsContainersKeepTheirTopics() {
        Run run = translate(
                "cosmos",
                "azure.cosmos.source.containers.topicMap=stock#orders, orders#stock, big#big things",
                "azure.cosmos.source.messageKey.field=sku",
                "azure.cosmos.source.changeFeed.startFrom=2026-01-31T09:30:00Z");

        assertThat(run.config())
                .contains(
                        entry("cosmos.key", "s3crAAAA"),
                        entry("cosmos.include", "orders,stock,big things"),
                        entry("cosmos.layout.key", "sku"),
                        entry("operations", "create,update"),
                        entry("start.time", "2026-01-31T09:30:00Z"));
        assertThat(Stream.of("orders", "stock", "big things", "other").map(name -> run.topic("shop", name)))
                .containsExactly("stock", "orders", "big", "other");
    }

    @Test
    void neo4jsTopicsBecomeTables() {
        String sold = "neo4j.cdc.topic.sold.patterns.";
        Run run = translate(
                "neo4j",
                "neo4j.security.encrypted=true",
                "neo4j.payload-mode=COMPACT",
                "neo4j.cdc.topic.sold.key-strategy=ELEMENT_ID",
                sold + "0.pattern=(:Order)",
                sold + "0.operation=create",
                sold + "0.metadata.txMetadata.app=it's",
                sold + "1.pattern=(:Order)",
                sold + "1.operation=UPDATE",
                sold + "1.changesTo=status",
                sold + "1.metadata.txMetadata.app=it's");

        assertThat(run.config())
                .contains(
                        entry("neo4j.uri", "neo4j+s://127.0.0.1:1"),
                        entry("neo4j.password", "s3cr"),
                        entry("neo4j.select.all.people", "(:Person{-ssn}),(:Person)-[:KNOWS]->(:Person)"),
                        entry("neo4j.select.sold", "(:Order)"),
                        entry("neo4j.select.sold.operations", "create"),
                        entry("neo4j.select.sold-headwater1.operations", "update"),
                        entry("neo4j.select.sold-headwater1.changed", "status"),
                        entry("neo4j.select.sold.metadata", "{`app`: 'it\\'s'}"),
                        entry("neo4j.layout.payload", "compact"),
                        entry("neo4j.layout.key", "all.people:whole-value,sold:element-id,sold-headwater1:element-id"),
                        entry("start.from", "now"));
        assertThat(run.topic("neo4j", "all.people")).isEqualTo("all.people");
        assertThat(run.topic("neo4j", "sold-headwater1")).isEqualTo("sold");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            debezium; collection.include.list=shop\\\\.orders_\\\\d+; collection.include.list
            debezium; collection.exclude.list=${env:s3cr};           collection.exclude.list
            debezium; Collection.Include.List=shop.orders;           Collection.Include.List
            debezium; field.renames=shop.orders.ssn:x;               field.renames
            debezium; field.exclude.list=ssn;                        field.exclude.list
            debezium; field.exclude.list=shop.order[sx].ssn;         field.exclude.list
            debezium; field.exclude.list=shop.orders.*;              field.exclude.list
            debezium; json.serialization.mode=relaxed;               records can differ
            mongodb;  output.format.value=schema;                    records can differ
            mongodb;  change.stream.document.key.as.key=false;       records can differ
            neo4j;    neo4j.payload-mode=RAW_JSON_STRING;            records can differ
            debezium; snapshot.mode=initial_only;                    snapshot.mode
            debezium; snapshot.include.collection.list=shop.orders;  snapshot.include.collection.list
            debezium; post.processors=reselect;                      post.processors
            debezium; colection.include.list=s3cr;                   colection.include.list: This setting is unknown
            debezium; s3crAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==;    A name of 40 characters
            mongodb;  pipeline=[{$replaceRoot: {newRoot: '$a'}}];    mongodb.pipeline
            mongodb;  copy.existing.pipeline=[{$match: {a: 1}}];     copy.existing.pipeline
            mongodb;  output.schema.value={};                        output.schema.value
            mongodb;  topic.mapper=com.example.Mapper;               topic.mapper
            cosmos;   azure.cosmos.source.filter=s3cr;               azure.cosmos.source.filter
            cosmos;   azure.cosmos.source.containers.includedList=;  includedList
            neo4j;    neo4j.source-strategy=;                        Only CDC
            neo4j;    neo4j.cdc.topic.all.people.patterns=;          whole graph
            neo4j;    neo4j.cdc.topic.t.patterns.1.pattern=(:A);     patterns.1.pattern
            neo4j;    neo4j.cdc.topic.t.patterns.0.pattern=(:A)|neo4j.cdc.topic.t.patterns.0.changesTo=a,b; changesTo
            """)
    void whatCouldHideDataOrChangeRecordsFailsAndPrintsNoConfig(String peer, String lines, String named) {
        Run run = translate(peer, lines.split("\\|", -1));

        assertThat(run.status).isEqualTo(1);
        assertThat(run.printed).isEmpty();
        assertThat(run.messages).contains(named);
    }

    @Test
    void placeholdersPassUntouched() {
        Run run = translate(
                "mongodb",
                "connection.uri=${file:/s3cr/db.properties:uri}",
                "database=${env:s3cr_DB}",
                "pipeline=${env:s3cr_PIPELINE}",
                "connection.ssl.truststore=/not/on/this/machine.jks",
                "connection.ssl.truststorePassword=${vault:s3cr:store}");

        assertThat(run.config())
                .contains(
                        entry("mongodb.uri", "${file:/s3cr/db.properties:uri}"),
                        entry("mongodb.include", "${env:s3cr_DB}.*"),
                        entry("mongodb.pipeline", "${env:s3cr_PIPELINE}"),
                        entry("mongodb.tls.truststore.file", "/not/on/this/machine.jks"),
                        entry("mongodb.tls.truststore.password", "${vault:s3cr:store}"));
        assertThat(translate(
                                "neo4j",
                                "neo4j.uri=${env:s3cr}",
                                "neo4j.start-from=USER_PROVIDED",
                                "neo4j.start-from.value=${env:s3cr_ID}",
                                "neo4j.cdc.topic.all.people.patterns=${env:s3cr_PATTERNS}")
                        .config())
                .contains(
                        entry("start.position", "${env:s3cr_ID}"),
                        entry("neo4j.select.all.people", "${env:s3cr_PATTERNS}"));
        assertThat(translate("debezium", "mongodb.connection.string=${env:s3cr}", "mongodb.ssl.enabled=true").messages)
                .contains("Nothing was translated", "Add the option tls");
    }

    @Test
    void transformsStayAndSpareTheStatusTopic() {
        assertThat(translate("debezium", "transforms=flat", "transforms.flat.type=io.debezium.X")
                        .config())
                .contains(
                        entry("transforms", "flat"),
                        entry("transforms.flat.predicate", "headwaterStatus"),
                        entry("transforms.flat.negate", "true"),
                        entry("predicates.headwaterStatus.pattern", "sales\\.status"));
    }

    @Test
    void offsetsBecomeTheStartUnlessTheyAreFromASnapshot() {
        String offsets = """
                {"offsets":[{"partition":{"ns":"x"},"offset":{"_id":"{\\"_data\\": \\"8265F0A1B2000000012B0429296E1404\\"}"%s}}]}""";
        Path config = Scratch.write(folder.resolve("old.properties"), PEERS.get("mongodb"));
        Path file = Scratch.write(folder.resolve("offsets.json"), offsets.formatted(""));

        assertThat(run(config, "--offsets-file", file.toString(), "--bootstrap-server=127.0.0.1:1")
                        .config())
                .contains(
                        entry("start.from", "position"),
                        entry("start.position", offsets.formatted("")),
                        entry("kafka.bootstrap.servers", "127.0.0.1:1"));
        Scratch.write(file, offsets.formatted(",\"copy\":\"true\""));
        assertThat(run(config, "--offsets-file", file.toString()).messages)
                .contains("during the other connector's snapshot");
    }

    @Test
    void jsonIsReadBareOrAsTheRestApiGivesIt() {
        Map<String, Object> config = new HashMap<>(Map.of(
                "connector.class", "MongoSource", "connection.uri", "mongodb://127.0.0.1:1", "copy.existing", true));
        Path file = folder.resolve("old.json");

        for (Object saved :
                List.of(config, Map.of("name", "n", "config", config, "tasks", List.of(), "type", "source"))) {
            assertThat(run(Scratch.write(file, Json.print(saved))).config()).containsEntry("start.from", "snapshot");
        }
        config.put("pipeline", List.of(Map.of("$match", Map.of("a", 1))));
        assertThat(run(Scratch.write(file, Json.print(config))).messages).contains("pipeline is a list");
        assertThat(run(Scratch.write(file, "{\"password\": s3cr}")).status).isEqualTo(2);
    }

    @Test
    void propertiesWhoseEncodingIsInDoubtAreRefused() {
        assertThat(translate("debezium", "field.exclude.list=a.b.größe").messages)
                .contains("field.exclude.list has UTF-8");
        assertThat(translate("debezium", "field.exclude.list=a.b.gr\\u00f6\\u00dfe")
                        .config())
                .containsEntry("fields.exclude", "(?i)a.b:`größe`");
    }

    private Run translate(String peer, String... lines) {
        return run(Scratch.write(folder.resolve("old.properties"), PEERS.get(peer) + String.join("\n", lines)));
    }

    private static Run run(Path config, String... options) {
        List<String> arguments = new ArrayList<>(List.of(options));
        arguments.add(config.toString());
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int status =
                TranslateCommand.run(arguments, new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8));
        assertThat(err.toString(UTF_8)).doesNotContain("s3cr");
        return new Run(status, out.toString(UTF_8), err.toString(UTF_8));
    }
}
