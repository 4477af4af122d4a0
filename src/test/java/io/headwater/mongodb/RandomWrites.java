package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCollection;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/** Seeded writes of every kind, to documents with every kind of {@code _id} and of value. */
final class RandomWrites {
    private static final BsonArray IDS = bson("""
            {ids: [7, {$numberLong: '8'}, {$numberLong: '9007199254740993'}, 9.0, 0.1, 1e300, {$numberDouble: 'NaN'},
             {$numberDouble: '-Infinity'}, {$numberDecimal: '10.50'}, '', '7', 'o-17', 'é水😀 "q" \\\\ \\n\\u0301', {$symbol: 's'},
             {$oid: '65f0a1b2c3d4e5f600000001'}, {$date: 1769851800120}, {$date: -1}, true, null, {$minKey: 1}, {$maxKey: 1},
             {$uuid: '00112233-4455-6677-8899-aabbccddeeff'}, {$binary: {base64: 'AAEC', subType: '80'}}, {$code: 'f()'},
             {$timestamp: {t: 4294967295, i: 2}}, {}, {b: 1, a: 'x', c: {d: [1, {$numberLong: '2'}, {$date: 0}]}}]}""").getArray("ids");

    private final Random random = new Random(19);
    private final RandomBson generated = new RandomBson(random);
    private final List<BsonValue> live = new ArrayList<>();
    private final MongoCollection<BsonDocument> rows;

    private RandomWrites(MongoCollection<BsonDocument> rows) {
        this.rows = rows;
    }

    /** Ends with the insert of the row {@code last}. */
    static void apply(Capture capture, MongoCollection<BsonDocument> rows) {
        RandomWrites writes = new RandomWrites(rows);
        try (ClientSession session = capture.mongo.client().startSession()) {
            IDS.forEach(id -> writes.insert(session, id));
            for (int i = 0; i < 150; i++) {
                writes.next(session);
            }
            session.startTransaction();
            for (int i = 0; i < 10; i++) {
                writes.next(session);
            }
            session.commitTransaction();
            writes.insert(session, new BsonString("last"));
        }
    }

    private void insert(ClientSession session, BsonValue id) {
        rows.insertOne(session, document(id));
        live.add(id);
    }

    private BsonDocument document(BsonValue id) {
        // The server reports a truncation only where that is shorter than the new list.
        BsonArray list = new BsonArray(Stream.generate(() -> new BsonString("item".repeat(20)))
                .limit(8)
                .toList());
        return new BsonDocument("_id", id)
                .append("a", generated.value(2))
                .append("b", generated.document(3))
                .append("nested", bson("{x: 1}"))
                .append("list", list);
    }

    private void next(ClientSession session) {
        BsonValue id = live.get(random.nextInt(live.size()));
        BsonDocument row = new BsonDocument("_id", new BsonDocument("$eq", id));
        switch (random.nextInt(8)) {
            case 0 -> rows.replaceOne(session, row, document(id));
            case 1 -> rows.updateOne(session, row, bson("{$unset: {a: 1, 'nested.x': 1}}"));
            case 2 -> rows.updateOne(session, row, List.of(bson("{$set: {list: {$slice: ['$list', 6]}}}")));
            case 3 -> rows.updateOne(session, row, bson("{$push: {list: {$numberLong: '5'}}}"));
            case 4 -> {
                rows.deleteOne(session, row);
                live.remove(id);
                if (random.nextBoolean()) {
                    insert(session, id);
                }
            }
            default -> {
                BsonDocument set = new BsonDocument("a", generated.value(2)).append("nested.x", generated.value(1));
                rows.updateOne(session, row, new BsonDocument("$set", set));
            }
        }
    }
}
