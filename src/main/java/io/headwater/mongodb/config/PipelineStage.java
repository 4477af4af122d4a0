package io.headwater.mongodb.config;

import static io.headwater.mongodb.config.UserPipeline.AFTER;

import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/**
 * One condition of a {@code $match}, or one stage that reshapes.
 *
 * @param paths the dotted paths into the event that it reads
 */
record PipelineStage(String operator, BsonDocument body, Set<String> paths) {
    private static final Pattern UNREPEATABLE = Pattern.compile("\\$rand|\\$\\$NOW|\\$\\$CLUSTER_TIME");

    /** An update's {@code documentKey} has the former shard key, so only its {@code _id} speaks of the document. */
    private static final Pattern OF_THE_ROW = Pattern.compile("(?:fullDocument|ns|documentKey\\._id)(?:\\.|$)");

    boolean isMatch() {
        return operator.equals("$match");
    }

    boolean reads(String field) {
        return paths.stream().map(EventPaths::root).anyMatch(field::equals);
    }

    boolean needsDocument() {
        return !isMatch() || reads(AFTER);
    }

    boolean testsDocument() {
        return isMatch() && reads(AFTER);
    }

    /** Whether it drops or writes any part of this field of the document. */
    boolean alters(String path) {
        if (isMatch()) {
            return false;
        }
        String field = AFTER + "." + path + ".";
        boolean lists = body.containsKey(UserPipeline.HAS_AFTER);
        boolean listed = false;
        for (Map.Entry<String, BsonValue> output : body.entrySet()) {
            String written = output.getKey() + ".";
            if (lists && field.startsWith(written) && EventPaths.isTrue(output.getValue())) {
                listed = true;
            } else if (field.startsWith(written) || written.startsWith(field)) {
                return true;
            }
        }
        return lists && !listed;
    }

    /** Whether it reads neither chance nor the clock. */
    boolean isRepeatable() {
        return !UNREPEATABLE.matcher(body.toJson()).find();
    }

    /** Whether it does the same to a document whenever it comes, and in whichever event. */
    boolean dependsOnlyOnTheRow() {
        return isRepeatable()
                && paths.stream().allMatch(path -> OF_THE_ROW.matcher(path).lookingAt());
    }

    BsonDocument toBson() {
        return new BsonDocument(operator, body);
    }
}
