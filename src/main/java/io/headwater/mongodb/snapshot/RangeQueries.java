package io.headwater.mongodb.snapshot;

import com.mongodb.client.ClientSession;
import com.mongodb.client.FindIterable;
import com.mongodb.client.MongoIterable;
import com.mongodb.client.model.Projections;
import io.headwater.model.Table;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DocumentKey;
import io.headwater.mongodb.value.SliceBuilder;
import java.util.ArrayList;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;

/** The queries for the first documents of a range, in the order of {@code _id}. */
record RangeQueries(MongoConnection connection, ClientSession session, Table table) {
    private static final Document ID_INDEX = new Document("_id", 1);

    MongoIterable<BsonSlice> documents(IdRange range, int limit) {
        Document dropped = new Document();
        connection.droppedPaths().forEach(path -> dropped.append(path, 0));
        return find(range, limit).projection(dropped);
    }

    /** Only their keys, which the {@code _id} index can often give by itself. */
    MongoIterable<BsonSlice> keys(IdRange range, int limit) {
        return find(range, limit)
                .projection(Projections.include(List.copyOf(keyFields().keySet())))
                .batchSize(limit);
    }

    /** The keys of those that match a query. */
    MongoIterable<BsonSlice> keys(IdRange range, int limit, BsonDocument query) {
        List<Bson> stages = new ArrayList<>();
        stages.add(new Document("$match", query));
        // The server moves nothing ahead of this stage, so the bounds and the order can't lead it to the _id index.
        stages.add(new Document("$replaceWith", keyFields()));
        if (range.from() != null) {
            stages.add(bound("$gte", range.from()));
        }
        if (range.to() != null) {
            stages.add(bound("$lt", range.to()));
        }
        stages.add(new Document("$sort", ID_INDEX));
        stages.add(new Document("$limit", limit));
        return connection
                .collection(table)
                .aggregate(session, stages, BsonSlice.class)
                .batchSize(limit + 1);
    }

    /** {@code $gt} would match only its operand's type. The index's own bounds know no such limit. */
    private FindIterable<BsonSlice> find(IdRange range, int limit) {
        FindIterable<BsonSlice> find =
                connection.collection(table).find(session, BsonSlice.class).limit(limit);
        if (range.from() != null && range.from().isMaxKey()) {
            return find.filter(IdRange.key(range.from()));
        }
        return find.hint(ID_INDEX)
                .sort(ID_INDEX)
                .min(range.from() == null ? null : IdRange.key(range.from()))
                .max(range.to() == null ? null : IdRange.key(range.to()));
    }

    private Document keyFields() {
        Document fields = new Document("_id", "$_id");
        connection.shardKey(table).stream()
                .map(path -> DocumentKey.steps(path).get(0))
                .forEach(name -> fields.append(name, "$" + name));
        return fields;
    }

    /** An expression, too, compares across types. */
    private static RawBsonDocument bound(String operator, BsonSlice id) {
        BsonSlice field = BsonSlice.ofValue(new BsonString("$_id"));
        BsonSlice operands = SliceBuilder.array(List.of(field, SliceBuilder.document("$literal", id)));
        return SliceBuilder.document(
                        "$match", SliceBuilder.document("$expr", SliceBuilder.document(operator, operands)))
                .raw();
    }
}
