package io.headwater.mongodb.stream;

import com.mongodb.client.MongoCursor;
import io.headwater.model.Table;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.config.UserPipeline;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.SliceBuilder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * Has the server run a view's stages on the pre- and post-images that its stream has set aside, to learn whether a
 * document was in the view before a change, and whether it is after. A view is here a {@code mongodb.pipeline} that
 * chooses documents by their content. Memory holds one round of results at a time.
 */
public final class ImageFilter {
    private static final int MOST_IMAGES = 4096;
    private static final int MOST_QUERY_BYTES = 4 << 20;

    /** What a command has room for beside the stages. A larger image counts as one that the server did not keep. */
    private static final int LARGEST_IMAGE = (16 << 20) - (256 << 10);

    private static final Set<String> OF_THE_EVENT = Set.of("operationType", "ns", "documentKey");

    private record Image(MongoEvent event, BsonSlice document, boolean isBefore) {}

    private final MongoConnection connection;
    private final List<BsonDocument> stages = new ArrayList<>();

    /** How many images one round takes. It falls where the stages make documents much larger. */
    private int images = MOST_IMAGES;

    ImageFilter(MongoConnection connection) {
        this.connection = connection;
        stages.add(BsonDocument.parse("{$unwind: '$events'}"));
        stages.add(BsonDocument.parse("{$replaceWith: '$events'}"));
        stages.addAll(connection.settings.pipeline.forLookups());
        stages.add(BsonDocument.parse("{$project: {fullDocument: 1}}"));
    }

    /** For validation: runs the query on no image. */
    public static void tryOut(MongoConnection connection, Table table) {
        connection
                .collection(table)
                .aggregate(new ImageFilter(connection).pipeline(List.of()))
                .first();
    }

    /** Filters the images of the first events, and returns how many events then have none left to filter. */
    int complete(Collection<MongoEvent> events, int maxBytes) {
        while (true) {
            List<Image> round = new ArrayList<>();
            int ready = 0;
            long bytes = 0;
            boolean holdsRound = false;
            for (MongoEvent event : events) {
                holdsRound |= event.filtered;
                if (!event.filtered && (event.unfilteredAfter != null || event.unfilteredBefore != null)) {
                    if (holdsRound || round.size() >= images || bytes >= maxBytes) {
                        break;
                    }
                    add(round, event, event.unfilteredBefore, true);
                    add(round, event, event.unfilteredAfter, false);
                    bytes += event.raw.size();
                }
                ready++;
            }
            if (round.isEmpty()) {
                return ready;
            }
            Map<Image, BsonSlice> passed = run(round, round.size() <= 2 ? Long.MAX_VALUE : bytes + 2L * maxBytes);
            if (passed != null) {
                round.forEach(image -> image.event.setFiltered(image.isBefore, passed.get(image)));
                images = Math.min(MOST_IMAGES, 2 * images);
                return ready;
            }
            images = Math.max(1, round.size() / 4);
        }
    }

    private static void add(List<Image> round, MongoEvent event, @Nullable BsonSlice document, boolean isBefore) {
        if (document != null && document.size() + event.key().id().size() <= LARGEST_IMAGE) {
            round.add(new Image(event, document, isBefore));
        }
    }

    /** The images that pass, as the stages leave them; or null if they outgrow the allowance. */
    private @Nullable Map<Image, BsonSlice> run(List<Image> round, long allowance) {
        Map<Image, BsonSlice> passed = new HashMap<>();
        long bytes = 0;
        for (List<Image> query : queries(round)) {
            try (MongoCursor<RawBsonDocument> results = connection
                    .collection(query.get(0).event.table())
                    .aggregate(pipeline(query))
                    .batchSize(query.size() + 1)
                    .cursor()) {
                while (results.hasNext()) {
                    BsonSlice result = BsonSlice.of(results.next());
                    passed.put(query.get((int) result.require("_id").number()), result.require("fullDocument"));
                    bytes += result.size();
                    if (bytes > allowance) {
                        return null;
                    }
                }
            }
        }
        return passed;
    }

    /** Each query is about one table, and fits a command. */
    private static List<List<Image>> queries(List<Image> round) {
        Map<Table, List<Image>> byTable = new HashMap<>();
        round.forEach(image -> byTable.computeIfAbsent(image.event.table(), table -> new ArrayList<>())
                .add(image));
        List<List<Image>> queries = new ArrayList<>();
        for (List<Image> ofTable : byTable.values()) {
            long room = 0;
            for (Image image : ofTable) {
                room -= image.event.raw.size();
                if (room < 0) {
                    queries.add(new ArrayList<>());
                    room = (long) MOST_QUERY_BYTES - image.event.raw.size();
                }
                queries.get(queries.size() - 1).add(image);
            }
        }
        return queries;
    }

    private List<BsonDocument> pipeline(List<Image> query) {
        List<BsonSlice> events = new ArrayList<>();
        for (Image image : query) {
            BsonDocument own = new Document("_id", events.size())
                    .append(UserPipeline.HAS_AFTER, true)
                    .toBsonDocument();
            events.add(BsonSlice.join(List.of(
                    BsonSlice.of(own),
                    SliceBuilder.only(image.event.raw, OF_THE_EVENT),
                    SliceBuilder.document("fullDocument", image.document))));
        }
        List<BsonDocument> pipeline =
                new ArrayList<>(PipelineTrial.giving(SliceBuilder.document("events", SliceBuilder.array(events))));
        pipeline.addAll(stages);
        return pipeline;
    }
}
