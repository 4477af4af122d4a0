package io.headwater.mongodb;

import static com.mongodb.client.model.Filters.and;
import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.in;
import static com.mongodb.client.model.Filters.ne;
import static com.mongodb.client.model.Filters.not;
import static com.mongodb.client.model.Filters.regex;

import com.fasterxml.jackson.databind.JsonNode;
import com.mongodb.MongoNamespace;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import io.headwater.promises.Table;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Stack;
import io.headwater.rig.Wait;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.bson.BsonTimestamp;
import org.bson.Document;
import org.bson.types.Binary;

/** A collection as most are: without pre- or post-images, so that updates are looked up. */
public final class PromisedCollection implements Table {
    /** A resume token's {@code _data} opens with 0x82 and the cluster time. */
    private static final Pattern TOKEN = Pattern.compile("\\b82(\\p{XDigit}{16})");

    private final MongoDeployment mongo;
    private final MongoDatabase database;
    private final MongoCollection<Document> collection;
    private final MongoCollection<Document> elsewhere;
    private final MongoCollection<Document> oplog;

    public PromisedCollection(MongoDeployment mongo) {
        this.mongo = mongo;
        database = mongo.client().getDatabase(Stack.name("promises"));
        database.createCollection("rows");
        collection = database.getCollection("rows");
        elsewhere = database.getCollection("elsewhere");
        oplog = mongo.client().getDatabase("local").getCollection("oplog.rs");
    }

    PromisedCollection withImages() {
        database.runCommand(Document.parse("{collMod: 'rows', changeStreamPreAndPostImages: {enabled: true}}"));
        return this;
    }

    @Override
    public Map<String, String> config() {
        return Map.of(
                "connector.class", "io.headwater.mongodb.MongoDbSourceConnector",
                "mongodb.uri", mongo.uri(),
                "mongodb.include", collection.getNamespace().getFullName());
    }

    @Override
    public Map<String, String> configOfOther() {
        database.getCollection("other").insertOne(new Document());
        Map<String, String> config = new HashMap<>(config());
        config.put("mongodb.include", database.getName() + ".other");
        return config;
    }

    /** Without pre-images, a delete tells no other field. */
    @Override
    public Map<String, String> otherKeys() {
        return Map.of("key.fields", "_id", "key.unique", "true");
    }

    @Override
    public Map<String, String> onlyFlagged() {
        return Map.of("mongodb.pipeline", "[{\"$match\": {\"fullDocument.flag\": true}}]");
    }

    @Override
    public String topic(String prefix) {
        return prefix + "." + collection.getNamespace().getFullName();
    }

    @Override
    public void insert(List<Map<String, Object>> rows) {
        collection.insertMany(rows.stream().map(PromisedCollection::document).toList());
    }

    @Override
    public void replace(Map<String, Object> row) {
        collection.replaceOne(eq(row.get("name")), document(row));
    }

    @Override
    public void update(String name, Map<String, Object> fields) {
        collection.updateOne(eq(name), new Document("$set", new Document(fields)));
    }

    @Override
    public void delete(String name) {
        collection.deleteOne(eq(name));
    }

    @Override
    public void purge(List<String> names) {
        collection.deleteMany(in("_id", names));
    }

    @Override
    public void drop() {
        collection.drop();
        database.createCollection("rows");
    }

    /** The stage {@code $out} ends in such a rename. */
    @Override
    public void renameOver(List<Map<String, Object>> rows) {
        MongoCollection<Document> staging = database.getCollection(Stack.name("staging"));
        staging.insertMany(rows.stream().map(PromisedCollection::document).toList());
        staging.aggregate(List.of(new Document("$out", "rows"))).toCollection();
    }

    @Override
    public void renameAway() {
        collection.renameCollection(new MongoNamespace(database.getName(), Stack.name("archive")));
    }

    @Override
    public List<Map<String, Object>> rows() {
        return collection.find().into(new ArrayList<>());
    }

    @Override
    public Predicate<JsonNode> writeElsewhere() {
        elsewhere.insertOne(new Document());
        long written = lastWrite().getValue();
        return offsets -> TOKEN.matcher(offsets.toString())
                .results()
                .anyMatch(token -> Long.parseUnsignedLong(token.group(1), 16) >= written);
    }

    /** Really rolls the oplog over, which takes a server with a tiny one. */
    @Override
    public List<String> losePosition() {
        BsonTimestamp last = lastWrite();
        Wait.forThis("the oplog to roll over").ignoreExceptions().until(() -> {
            elsewhere.insertOne(new Document("filler", new Binary(new byte[500_000])));
            return oplog.find().first().get("ts", BsonTimestamp.class).compareTo(last) > 0;
        });
        return List.of("oplog", "offsets");
    }

    /** The server keeps its sessions in {@code config}, and writes no-ops when idle; all else is someone's write. */
    @Override
    public Object footprint() {
        return lastWrite();
    }

    @Override
    public void close() {
        database.drop();
    }

    private BsonTimestamp lastWrite() {
        return oplog.find(and(ne("op", "n"), not(regex("ns", "^config\\."))))
                .sort(new Document("$natural", -1))
                .first()
                .get("ts", BsonTimestamp.class);
    }

    private static Document document(Map<String, Object> row) {
        return new Document(row).append("_id", row.get("name"));
    }
}
