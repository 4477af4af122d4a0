package io.headwater.mongodb.config;

import static io.headwater.mongodb.config.UserPipeline.AFTER;

import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/**
 * The user's conditions as a query on a collection's own documents, which an index can serve. It matches every row that
 * passes the stages, and may match more, since a test that has no such form is left out.
 *
 * @param holdsForEveryRow decides a test that reads nothing of the row, such as one of the collection's name
 */
record RowQuery(List<PipelineStage> stages, Predicate<BsonDocument> holdsForEveryRow) {
    /** What comes before a field's path. A query can't name a top-level field that begins with a dollar. */
    private static final Pattern WAY_TO_FIELD =
            Pattern.compile("^(?:fullDocument\\.(?=[^$.])|documentKey\\.(?=_id(?:\\.|$)))");

    BsonDocument toBson() {
        BsonArray all = new BsonArray();
        for (int i = 0; i < stages.size(); i++) {
            if (stages.get(i).isMatch()) {
                all.add(rewrite(stages.get(i).body(), stages.subList(0, i), true));
            }
        }
        return allOf(all);
    }

    /** @param unknown the outcome for a test that is left out: true, or false under a negation */
    private BsonDocument rewrite(BsonDocument query, List<PipelineStage> earlier, boolean unknown) {
        BsonArray all = new BsonArray();
        query.forEach((name, test) -> {
            if (EventPaths.LOGICAL.contains(name)) {
                BsonArray parts = new BsonArray();
                for (BsonValue part : test.asArray()) {
                    parts.add(rewrite(part.asDocument(), earlier, unknown != name.equals("$nor")));
                }
                all.add(new BsonDocument(name, parts));
            } else {
                all.add(rewriteTest(name, test, earlier, unknown));
            }
        });
        return allOf(all);
    }

    private BsonDocument rewriteTest(String name, BsonValue test, List<PipelineStage> earlier, boolean unknown) {
        BsonDocument body = new BsonDocument(name, test);
        PipelineStage alone = new PipelineStage("$match", body, EventPaths.pathsInQuery(body));
        if (!alone.isRepeatable()) {
            return constant(unknown);
        }
        if (!alone.reads(AFTER) && !alone.reads("documentKey")) {
            return constant(holdsForEveryRow.test(body));
        }
        if (!alone.paths().stream().allMatch(path -> isStoredField(path, earlier))) {
            return constant(unknown);
        }
        if (!name.equals("$expr")) {
            return new BsonDocument(inDocument(name), test);
        }
        // An expression can fail on a document that a condition on a reshaped field would have kept from it.
        return earlier.stream().allMatch(PipelineStage::isMatch)
                ? new BsonDocument(name, EventPaths.withPaths(test, RowQuery::inDocument))
                : constant(unknown);
    }

    private static boolean isStoredField(String path, List<PipelineStage> earlier) {
        return WAY_TO_FIELD.matcher(path).find()
                && earlier.stream().noneMatch(stage -> stage.alters(EventPaths.root(inDocument(path))));
    }

    private static String inDocument(String path) {
        return WAY_TO_FIELD.matcher(path).replaceFirst("");
    }

    private static BsonDocument allOf(BsonArray queries) {
        return queries.isEmpty() ? constant(true) : new BsonDocument("$and", queries);
    }

    /** The server drops these two from a query before it looks for an index. */
    private static BsonDocument constant(boolean holds) {
        return BsonDocument.parse(holds ? "{}" : "{$alwaysFalse: 1}");
    }
}
