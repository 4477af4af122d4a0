package io.headwater.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import io.headwater.record.Recovery;
import io.headwater.rig.Connector;
import io.headwater.rig.Json;
import io.headwater.rig.Message;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Wait;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.Document;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Awkward documents and names, from a real MongoDB through a real worker. */
class MongoDbRecordsIT {
    private static final Map<String, String> JSON = Map.of(
            "record.format", "json", "value.converter", "org.apache.kafka.connect.converters.ByteArrayConverter");
    private static final Map<String, String> WITH_SCHEMAS = Map.of(
            "value.converter", "org.apache.kafka.connect.json.JsonConverter", "value.converter.schemas.enable", "true");

    private final MongoDatabase database = MongoDeployment.shared().client().getDatabase(Stack.name("records"));
    private final MongoCollection<BsonDocument> rows = database.getCollection("rows", BsonDocument.class);
    private final List<AutoCloseable> open = new ArrayList<>();

    private record Run(Connector connector, TopicReader topics) {
        List<Message> await(int count) {
            connector.await(count + " records", () -> topics.messages().size() >= count);
            return topics.messages();
        }
    }

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable resource : open) {
            resource.close();
        }
        database.drop();
    }

    @Test
    void theWholeCorpusInOneFieldIsRecoveredInBothFormatsAcrossARestart() throws IOException {
        List<BsonDocument> documents = BsonCases.corpusInOneField();
        // The server refuses to store the one case of binary subtype 7, which is its own column format.
        documents.removeIf(
                document -> document.isBinary("v") && document.getBinary("v").getType() == 7);
        assertThat(documents).hasSize(727);
        documents.add(BsonDocument.parse("{_id: -1, v: " + "{a: ".repeat(178) + "1" + "}".repeat(179)));
        Collections.shuffle(documents, new Random(1));
        rows.insertMany(documents.subList(0, 100));
        Run typed = start(WITH_SCHEMAS);
        Run json = start(JSON);
        typed.await(100);
        json.await(100);
        rows.insertMany(documents.subList(100, 400));
        typed.await(400);
        typed.connector.restart();
        rows.insertMany(documents.subList(400, documents.size()));

        List<JsonNode> expected = documents.stream().map(BsonCases::json).toList();
        assertThat(json.await(documents.size()))
                .extracting(Message::after)
                .containsExactlyInAnyOrderElementsOf(expected);
        List<Message> messages = typed.await(documents.size());
        assertThat(messages)
                .extracting(message -> BsonCases.RECOVERY.row(Json.parse(message.value()), "after"))
                .containsExactlyInAnyOrderElementsOf(
                        expected.stream().map(Recovery::comparable).toList());
        assertThat(typesOf(messages.get(messages.size() - 1)))
                .startsWith(typesOf(messages.get(399)).toArray(String[]::new));
    }

    @Test
    void awkwardNamesGetTopicsOfTheirOwnAndMergedOnesDistinctKeys() {
        List<String> names = List.of("a.b", "a_b", "a b", "水", "火", "x".repeat(230), "x".repeat(229) + "y");
        names.forEach(name -> database.getCollection(name).insertOne(new Document("_id", 1).append("a", name)));
        Run apart = start(Map.of());
        Run merged = start(Map.of("topic.template", "${prefix}.${database}.all"));
        assertThat(apart.await(names.size())).extracting(Message::topic).doesNotHaveDuplicates();
        assertThat(merged.await(names.size()))
                .isNotEmpty()
                .allMatch(message -> message.topic().endsWith(".all"))
                .extracting(message -> message.keyJson().get("_table").asText())
                .containsExactlyInAnyOrderElementsOf(names);
    }

    @Test
    void anUpdateOfAParentOrADottedPathLeaksNothing() {
        rows.insertOne(BsonDocument.parse("{_id: 1, card: {pin: 'PRIVATE'}, kids: [{pin: 'PRIVATE'}]}"));
        Run run = start(Map.of("updates", "changes", "fields.exclude", "card.pin, kids.pin, rows:`a.b`"));
        run.await(1);
        List<String> updates = List.of(
                "{$set: {card: {pin: 'PRIVATE2', bank: 'open'}}}",
                "{$set: {'card.pin': 'PRIVATE3', 'kids.0.pin': 'PRIVATE3', n: 1}}",
                "{$push: {kids: {pin: 'PRIVATE4', name: 'open'}}}",
                "{$set: {'kids.$[].pin': {deep: 'PRIVATE5'}, n: 2}}",
                "{$replaceWith: {$setField: {field: 'a.b', input: '$$ROOT', value: 'PRIVATE6'}}}");
        for (String text : updates) {
            BsonDocument update = BsonDocument.parse(text);
            if (update.containsKey("$replaceWith")) {
                rows.updateOne(new BsonDocument(), List.of(update));
            } else {
                rows.updateOne(new BsonDocument(), update);
            }
        }
        assertThat(run.await(1 + updates.size()).toString())
                .contains("bank", "name")
                .doesNotContain("PRIVATE", "pin");
    }

    @Test
    void anExcludedFieldNeverLeavesTheServer() {
        BsonString large = new BsonString("x".repeat(4_000_000));
        rows.insertOne(new BsonDocument("_id", new BsonInt32(1)).append("scan", large));
        long before = bytesSent();
        Run run = start(Map.of("fields.exclude", "scan"));
        run.await(1);
        rows.insertOne(new BsonDocument("_id", new BsonInt32(2)).append("scan", large));
        run.await(2);
        rows.updateOne(BsonDocument.parse("{_id: 1}"), BsonDocument.parse("{$set: {n: 1}}"));
        run.await(3);
        // The sample, the snapshot, the event and the lookup would each have carried it.
        assertThat(bytesSent() - before).isBetween(1L, 2_000_000L);
    }

    @Test
    void anOversizeRecordIsNeverDroppedAndEachFixLetsItThrough() {
        rows.insertOne(new BsonDocument("_id", new BsonString("small")));
        Run run = start(Map.of("errors.tolerance", "all", "topic.creation.default.max.message.bytes", "3000000"));
        run.await(1);
        rows.insertOne(
                new BsonDocument("_id", new BsonString("large")).append("text", new BsonString("x".repeat(1_500_000))));
        assertThat(run.connector.awaitFailure())
                .contains("large", "record.max.bytes")
                .doesNotContain("xxx");

        Run reference = start(Map.of("on.oversize", "reference"));
        assertThat(reference.await(2))
                .filteredOn(message -> message.json().hasNonNull("oversize"))
                .singleElement()
                .satisfies(message ->
                        assertThat(message.after().get("_id").asText()).isEqualTo("large"));

        run.connector.patch(Map.of("producer.override.max.request.size", "2000000"));
        Wait.forThis("the large record").until(() -> run.topics.messages().size() == 2);
        assertThat(run.topics.messages().get(1).after().get("text").asText().length())
                .isEqualTo(1_500_000);
    }

    private long bytesSent() {
        return database.runCommand(new Document("serverStatus", 1), BsonDocument.class)
                .getDocument("network")
                .getNumber("bytesOut")
                .longValue();
    }

    private static List<String> typesOf(Message message) {
        return message.schema()
                .at("/fields/1/fields")
                .valueStream()
                .map(field -> field.get("field") + ":" + field.get("type"))
                .toList();
    }

    private Run start(Map<String, String> settings) {
        String prefix = Stack.name("records");
        Map<String, String> config = new HashMap<>(settings);
        config.put("connector.class", MongoDbSourceConnector.class.getName());
        config.put("mongodb.uri", MongoDeployment.shared().uri());
        config.put("mongodb.include", database.getName() + ".*");
        config.put("topic.prefix", prefix);
        config.put("topic.creation.default.partitions", "1");
        config.put("topic.creation.default.replication.factor", "1");
        Run run = new Run(
                Stack.exactlyOnce().create(prefix, config),
                Stack.broker().read(Pattern.compile(prefix + "\\." + database.getName() + "\\..*")));
        open.addAll(List.of(run.connector, run.topics));
        return run;
    }
}
