package io.headwater.mongodb.config;

import static io.headwater.mongodb.config.UserPipeline.AFTER;
import static io.headwater.mongodb.config.UserPipeline.BEFORE;
import static io.headwater.mongodb.config.UserPipeline.HAS_AFTER;
import static io.headwater.mongodb.config.UserPipeline.HAS_BEFORE;

import io.headwater.mongodb.value.DocumentKey;
import java.util.ArrayList;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/**
 * Fits the user's stages to a change stream.
 *
 * <p>A {@code $match} can drop an event, but cannot say which of its two images failed. So in a view only inserts go
 * through the stages here. The images of other events are set aside as they are, for {@code ImageFilter}.
 *
 * @param view see {@link UserPipeline#isView}
 * @param collated whether the view must test no document here, since a stream ignores a collection's collation
 */
record StreamStages(List<PipelineStage> stages, boolean view, boolean collated) {
    /** The top-level fields that an update sets, removes or shortens. */
    private static final BsonDocument UPDATED_FIELDS = BsonDocument.parse("""
            {$map: {in: {$first: {$split: ['$$this', '.']}}, input: {$concatArrays: [
              {$map: {in: '$$this.k', input: {$objectToArray: '$updateDescription.updatedFields'}}},
              '$updateDescription.removedFields',
              {$ifNull: ['$updateDescription.truncatedArrays.field', []]}]}}}""");

    List<BsonDocument> toBson() {
        List<BsonDocument> all = new ArrayList<>();
        if (stages.stream().anyMatch(PipelineStage::needsDocument)) {
            all.add(new BsonDocument(
                    "$addFields",
                    new BsonDocument(HAS_AFTER, isDocument(AFTER)).append(HAS_BEFORE, isDocument(BEFORE))));
        }
        if (view) {
            all.addAll(dropChangesOutsideTheView());
            all.add(setImagesAside());
        }
        for (PipelineStage stage : stages) {
            all.add(stage.isMatch() ? new BsonDocument("$match", orExempt(stage)) : stage.toBson());
        }
        return all;
    }

    /** Spares the worker the events whose images both fail the conditions that come before any reshaping. */
    private List<BsonDocument> dropChangesOutsideTheView() {
        List<BsonDocument> conditions = stages.stream()
                .takeWhile(PipelineStage::isMatch)
                .filter(PipelineStage::testsDocument)
                .map(PipelineStage::body)
                .toList();
        if (conditions.isEmpty() || collated) {
            return List.of();
        }
        BsonDocument after = new BsonDocument("$and", new BsonArray(conditions));
        BsonDocument lacksImage = BsonDocument.parse("{$or: [{$not: '$" + HAS_BEFORE + "'}," + " {$and: [{$not: '$"
                + HAS_AFTER + "'}, {$ne: ['$operationType', 'delete']}]}]}");
        return List.of(new BsonDocument(
                "$match",
                operator(
                        "$or",
                        new BsonDocument("$expr", lacksImage),
                        onlyWhere(HAS_AFTER, after),
                        onlyWhere(HAS_BEFORE, EventPaths.movedQuery(after, AFTER, BEFORE)))));
    }

    private static BsonDocument onlyWhere(String flag, BsonDocument query) {
        BsonDocument guarded =
                EventPaths.withExpressions(query, test -> UserPipeline.choice(field(flag), test, BsonBoolean.FALSE));
        return guarded.append(flag, BsonBoolean.TRUE);
    }

    private BsonDocument setImagesAside() {
        BsonValue stays = collated ? BsonBoolean.FALSE : isOperation("insert");
        BsonString remove = new BsonString("$$REMOVE");
        return new BsonDocument(
                "$addFields",
                new BsonDocument(UserPipeline.UNFILTERED_AFTER, UserPipeline.choice(stays, remove, field(AFTER)))
                        .append(UserPipeline.UNFILTERED_BEFORE, field(BEFORE))
                        .append(AFTER, UserPipeline.choice(stays, field(AFTER), remove))
                        .append(BEFORE, remove)
                        .append(HAS_AFTER, stays)
                        .append(HAS_BEFORE, BsonBoolean.FALSE)
                        .append(
                                UserPipeline.MAY_LEAVE,
                                UserPipeline.choice(isOperation("update"), mayLeave(), remove)));
    }

    /** Whether an update touches a top-level field on which the view depends. */
    private BsonValue mayLeave() {
        List<List<String>> read = UserPipeline.deciding(stages).stream()
                .flatMap(stage -> stage.paths().stream())
                .sorted()
                .map(DocumentKey::steps)
                .filter(path -> path.get(0).equals(AFTER))
                .toList();
        if (read.stream().anyMatch(path -> path.size() == 1)) {
            return BsonBoolean.TRUE;
        }
        BsonArray fields = new BsonArray(
                read.stream().map(path -> new BsonString(path.get(1))).toList());
        BsonDocument both = operator("$setIntersection", UPDATED_FIELDS, new BsonDocument("$literal", fields));
        return operator("$ne", both, new BsonArray());
    }

    private BsonDocument orExempt(PipelineStage match) {
        BsonArray cases =
                BsonArray.parse("[{$not: {$in: ['$operationType', ['insert', 'update', 'replace', 'delete']]}}]");
        if (view && match.reads(AFTER)) {
            cases.add(operator("$not", field(HAS_AFTER)));
        } else if (match.reads(AFTER)) {
            cases.add(operator("$and", isOperation("update"), operator("$not", field(HAS_AFTER))));
            // A delete has no document to test. Unless the condition deals with that, a row that passed would never go.
            if (!match.reads("operationType") && !match.reads(BEFORE)) {
                cases.add(isOperation("delete"));
            }
        }
        BsonDocument exempt = new BsonDocument("$or", cases);
        // The server tries alternatives in any order, and an expression can fail on an event that it was not meant for.
        BsonDocument condition =
                EventPaths.withExpressions(match.body(), test -> UserPipeline.choice(exempt, BsonBoolean.FALSE, test));
        return operator("$or", new BsonDocument("$expr", exempt), condition);
    }

    private static BsonDocument isOperation(String type) {
        return operator("$eq", field("operationType"), new BsonString(type));
    }

    private static BsonDocument isDocument(String name) {
        return operator("$eq", new BsonDocument("$type", field(name)), new BsonString("object"));
    }

    private static BsonString field(String name) {
        return new BsonString("$" + name);
    }

    private static BsonDocument operator(String name, BsonValue... operands) {
        return new BsonDocument(name, new BsonArray(List.of(operands)));
    }
}
