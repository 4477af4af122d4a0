package io.headwater.mongodb.client;

import io.headwater.mongodb.value.BsonKeyText;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DocumentKey;
import io.headwater.mongodb.value.SliceBuilder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.bson.BsonInt32;

/**
 * How to ask for documents by their ids. A clustered collection has no {@code _id} index, and answers an {@code $in} by
 * reading everything between the least id and the greatest.
 */
enum IdQuery {
    LIST(Integer.MAX_VALUE),

    /** The server would turn alternatives of {@code $eq} back into an {@code $in}. It plans each range by itself. */
    RANGES(100),

    /** MongoDB 7.0 and earlier scan a clustered collection for any {@code $or}. */
    ONE_BY_ONE(1);

    private static final int MOST_ID_BYTES = 1 << 20;

    /** What an array adds to each value: its type and its index. */
    private static final int ELEMENT_BYTES = 8;

    private static final List<BsonSlice> EXAMPLE =
            List.of(BsonSlice.ofValue(new BsonInt32(1)), BsonSlice.ofValue(new BsonInt32(3)));

    private final int mostIds;

    IdQuery(int mostIds) {
        this.mostIds = mostIds;
    }

    static IdQuery suiting(QueryPlans plans) {
        Set<String> stages = plans.stages(LIST.filter(EXAMPLE).raw());
        if (!stages.contains("CLUSTERED_IXSCAN") && !stages.contains("COLLSCAN")) {
            return LIST;
        }
        return plans.stages(RANGES.filter(EXAMPLE).raw()).contains("OR") ? RANGES : ONE_BY_ONE;
    }

    /** Each id once, in groups that fit a query. */
    List<List<BsonSlice>> groups(List<DocumentKey> keys) {
        List<List<BsonSlice>> groups = new ArrayList<>();
        Set<BsonKeyText> seen = new HashSet<>();
        long room = 0;
        for (DocumentKey key : keys) {
            if (seen.add(BsonKeyText.of(key.id()))) {
                room -= key.id().size() + ELEMENT_BYTES;
                if (room < 0 || groups.get(groups.size() - 1).size() == mostIds) {
                    groups.add(new ArrayList<>());
                    room = (long) MOST_ID_BYTES - key.id().size();
                }
                groups.get(groups.size() - 1).add(key.id());
            }
        }
        return groups;
    }

    BsonSlice filter(List<BsonSlice> ids) {
        return this == RANGES && ids.size() > 1
                ? SliceBuilder.document(
                        "$or",
                        SliceBuilder.array(ids.stream().map(IdQuery::range).toList()))
                : SliceBuilder.document("_id", SliceBuilder.document("$in", SliceBuilder.array(ids)));
    }

    private static BsonSlice range(BsonSlice id) {
        return SliceBuilder.document(
                "_id", BsonSlice.join(List.of(SliceBuilder.document("$gte", id), SliceBuilder.document("$lte", id))));
    }
}
