package io.headwater.mongodb.client;

import com.mongodb.MongoServerException;
import java.util.List;
import java.util.function.Function;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The stage that splits events over 16 MB. Servers before 6.0.9 lack it, and some Atlas clusters refuse it whatever
 * their version, so only trying it tells. A stream without it works until such an event comes.
 */
public final class SplitStage {
    static final String NAME = "$changeStreamSplitLargeEvent";

    private static final Logger LOG = LoggerFactory.getLogger(SplitStage.class);

    private volatile @Nullable List<BsonDocument> known;

    /** The stage, or none. {@code watch} makes a stream with the stages that it is given. */
    public List<BsonDocument> ifSupported(Function<List<BsonDocument>, ChangeStream> watch) {
        List<BsonDocument> stages = known;
        if (stages == null) {
            stages = tryOut(watch);
            known = stages;
        }
        return stages;
    }

    private static List<BsonDocument> tryOut(Function<List<BsonDocument>, ChangeStream> watch) {
        List<BsonDocument> stage = List.of(new BsonDocument(NAME, new BsonDocument()));
        try {
            watch.apply(stage).tryOut();
            return stage;
        } catch (MongoServerException e) {
            if (MongoErrors.isOutage(e) || MongoErrors.isDenial(e)) {
                throw e;
            }
            // Servers word their refusals differently. The stage is to blame if a stream opens without it.
            watch.apply(List.of()).tryOut();
            LOG.warn(
                    "The server refuses {} (error {}), so a change event over 16 MB will stop the task.",
                    NAME,
                    e.getCode());
            return List.of();
        }
    }
}
