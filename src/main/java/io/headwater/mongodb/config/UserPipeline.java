package io.headwater.mongodb.config;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/**
 * The stages of {@code mongodb.pipeline}. Users write them for a change event with a {@code fullDocument}. Only stages
 * that can also be applied to pre-images, looked-up documents and snapshot rows are allowed.
 */
public final class UserPipeline {
    /** Records whether the event had a document. The first stage sets it, since a later stage can create one. */
    public static final String HAS_AFTER = "headwaterHasAfter";

    public static final String HAS_BEFORE = "headwaterHasBefore";

    private static final String AFTER = "fullDocument";
    private static final String BEFORE = "fullDocumentBeforeChange";
    private static final Pattern UNREPEATABLE = Pattern.compile("\\$rand|\\$\\$NOW|\\$\\$CLUSTER_TIME");
    private static final int MAX_LENGTH = 64 << 10;
    private static final int MAX_DEPTH = 64;
    private static final Set<String> OF_EVERY_ROW = Set.of(AFTER, "operationType", "ns", "documentKey");
    private static final List<String> OF_THE_EVENT = List.of(
            "operationType",
            "ns",
            "to",
            "documentKey",
            "clusterTime",
            "wallTime",
            "lsid",
            "txnNumber",
            "updateDescription",
            "operationDescription",
            "collectionUUID",
            HAS_AFTER,
            HAS_BEFORE);

    /** @param reads the event's top-level fields that the stage looks at */
    private record Stage(String operator, BsonDocument body, Set<String> reads) {
        boolean isMatch() {
            return operator.equals("$match");
        }
    }

    private final List<Stage> stages = new ArrayList<>();

    private UserPipeline() {}

    static UserPipeline parse(String text) {
        UserPipeline pipeline = new UserPipeline();
        for (BsonValue stage : list(text.strip())) {
            if (!stage.isDocument() || stage.asDocument().size() != 1) {
                throw new IllegalArgumentException(
                        "Each stage is an object with one operator, such as {\"$match\": {...}}.");
            }
            stage.asDocument().forEach(pipeline::add);
        }
        return pipeline;
    }

    static BsonArray list(String text) {
        int depth = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            depth += "{[".indexOf(c) >= 0 ? 1 : "}]".indexOf(c) >= 0 ? -1 : 0;
            if (depth > MAX_DEPTH || text.length() > MAX_LENGTH) {
                throw new IllegalArgumentException(
                        "The limits are " + MAX_LENGTH + " characters and " + MAX_DEPTH + " levels.");
            }
        }
        try {
            // Inside a document, so that text after the list is an error instead of being ignored.
            BsonDocument holder =
                    BsonDocument.parse("{\"stages\": " + (text.startsWith("[") ? text : "[" + text + "]") + "}");
            return holder.getArray("stages");
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(
                    "Give a JSON list of stages, such as [{\"$match\": {...}}]. " + e.getMessage(), e);
        }
    }

    private void add(String operator, BsonValue body) {
        if (operator.equals("$unset") && (body.isString() || body.isArray())) {
            BsonDocument paths = new BsonDocument();
            for (BsonValue path : body.isArray() ? body.asArray() : List.of(body)) {
                paths.put(path.isString() ? path.asString().getValue() : "", BsonBoolean.FALSE);
            }
            addReshaping("$project", paths);
        } else if (operator.equals("$match") && body.isDocument()) {
            body.asDocument().forEach(this::addCondition);
        } else if (Set.of("$project", "$set", "$addFields").contains(operator) && body.isDocument()) {
            addReshaping(operator, body.asDocument());
        } else {
            throw new IllegalArgumentException(
                    "This " + operator + " stage cannot be made to hold for snapshot rows and"
                            + " pre-images. Use $match, $project, $set or $addFields with an object, or $unset.");
        }
    }

    /** Each of a {@code $match}'s conditions is a stage, since those on the document may have to wait for a lookup. */
    private void addCondition(String name, BsonValue test) {
        if (name.equals("$and") && test.isArray()) {
            test.asArray().forEach(condition -> add("$match", condition));
            return;
        }
        BsonDocument condition = new BsonDocument(name, test);
        Set<String> reads = EventPaths.readByQuery(condition);
        if (reads.contains(AFTER)
                && !reads.stream().allMatch(field -> OF_EVERY_ROW.contains(field) || field.equals(BEFORE))) {
            throw new IllegalArgumentException(
                    "A condition on fullDocument must also hold for a looked-up document, which"
                            + " has only operationType, ns and documentKey beside it. Test the other fields in a $match of their own.");
        }
        stages.add(new Stage("$match", condition, reads));
    }

    private void addReshaping(String operator, BsonDocument body) {
        BsonDocument paths = EventPaths.flatten(body);
        boolean keeps =
                operator.equals("$project") && paths.values().stream().anyMatch(value -> !EventPaths.isFalse(value));
        if (keeps) {
            // A projection that lists what to keep gets the event's own fields in any case.
            paths.entrySet()
                    .removeIf(output -> output.getKey().equals("_id")
                            ? !EventPaths.isFalse(output.getValue())
                            : OF_THE_EVENT.contains(EventPaths.root(output.getKey())));
        }
        paths.forEach((path, value) -> {
            boolean inside = path.startsWith(AFTER + ".") && !(path + ".").startsWith(AFTER + "._id.");
            boolean kept = keeps && Set.of(AFTER, AFTER + "._id").contains(path) && EventPaths.isTrue(value);
            if (!inside && !kept) {
                throw new IllegalArgumentException(
                        "A stage may change only fields inside fullDocument, and not its _id," + " but one changes \""
                                + path + "\". Write fullDocument.<field>; pre-images follow by themselves.");
            }
        });
        Set<String> reads = EventPaths.readByExpression(paths);
        if (!OF_EVERY_ROW.containsAll(reads) || paths.isEmpty()) {
            throw new IllegalArgumentException(
                    "A stage that reshapes must name a field of fullDocument, and may read only"
                            + " fullDocument, operationType, ns and documentKey, which snapshot rows have too.");
        }
        if (keeps && !paths.containsKey(AFTER)) {
            paths.put(AFTER + "._id", BsonBoolean.TRUE);
        }
        BsonDocument both = guarded(operator, paths, HAS_AFTER);
        both.putAll(guarded(operator, EventPaths.moved(paths, AFTER, BEFORE), HAS_BEFORE));
        if (keeps) {
            OF_THE_EVENT.forEach(field -> both.put(field, BsonBoolean.TRUE));
        }
        stages.add(new Stage(operator, both, Set.of(AFTER)));
    }

    /** Many operators fail on a missing value, so an output is worked out only where its document exists. */
    private static BsonDocument guarded(String operator, BsonDocument outputs, String exists) {
        BsonDocument guarded = new BsonDocument();
        outputs.forEach((path, value) -> guarded.put(
                path,
                isFlag(operator, value)
                        ? value
                        : choice(new BsonString("$" + exists), value, new BsonString("$$REMOVE"))));
        return guarded;
    }

    private static boolean isFlag(String operator, BsonValue value) {
        return operator.equals("$project") && (value.isBoolean() || value.isNumber());
    }

    private static BsonDocument choice(BsonValue test, BsonValue then, BsonValue otherwise) {
        return new BsonDocument("$cond", new BsonArray(List.of(test, then, otherwise)));
    }

    /** Whether a stage drops or writes any part of this field of the document. */
    boolean alters(String path) {
        String field = AFTER + "." + path + ".";
        return stages.stream().filter(stage -> !stage.isMatch()).anyMatch(stage -> {
            boolean lists = stage.body.containsKey(HAS_AFTER);
            boolean listed = false;
            for (Map.Entry<String, BsonValue> output : stage.body.entrySet()) {
                String written = output.getKey() + ".";
                if (lists && field.startsWith(written) && EventPaths.isTrue(output.getValue())) {
                    listed = true;
                } else if (field.startsWith(written) || written.startsWith(field)) {
                    return true;
                }
            }
            return lists && !listed;
        });
    }

    public boolean isEmpty() {
        return stages.isEmpty();
    }

    public boolean readsDocument() {
        return stages.stream().anyMatch(stage -> stage.reads.contains(AFTER));
    }

    /** Whether a document can be left out for what it holds. */
    public boolean filtersDocuments() {
        return stages.stream().anyMatch(stage -> stage.isMatch() && stage.reads.contains(AFTER));
    }

    /** The {@code $match} stages that read none of these fields, nor chance or the clock. */
    public List<BsonDocument> conditionsApartFrom(Set<String> fields) {
        return stages.stream()
                .filter(stage -> stage.isMatch() && Collections.disjoint(stage.reads, fields))
                .filter(stage -> !UNREPEATABLE.matcher(stage.body.toJson()).find())
                .map(stage -> new BsonDocument(stage.operator, stage.body))
                .toList();
    }

    public boolean testsPreImages() {
        return stages.stream().anyMatch(stage -> stage.reads.contains(BEFORE));
    }

    /** A filter on the new state says nothing of the old one, which may be just what it is meant to hide. */
    public boolean withholdsPreImages() {
        return stages.stream()
                .anyMatch(stage -> stage.isMatch() && stage.reads.contains(AFTER) && !stage.reads.contains(BEFORE));
    }

    public List<BsonDocument> forStream() {
        List<BsonDocument> all = new ArrayList<>();
        if (readsDocument()) {
            all.add(new BsonDocument(
                    "$addFields",
                    new BsonDocument(HAS_AFTER, isDocument(AFTER)).append(HAS_BEFORE, isDocument(BEFORE))));
        }
        for (Stage stage : stages) {
            all.add(new BsonDocument(stage.operator, stage.isMatch() ? orExempt(stage) : stage.body));
        }
        return all;
    }

    /** For snapshot rows, shaped as inserts. */
    public List<BsonDocument> forRows() {
        return stages.stream()
                .map(stage -> new BsonDocument(stage.operator, stage.body))
                .toList();
    }

    /** For looked-up documents, whose events have already passed the conditions that need no document. */
    public List<BsonDocument> forLookups() {
        return stages.stream()
                .filter(stage -> stage.reads.contains(AFTER))
                .map(stage -> new BsonDocument(stage.operator, stage.body))
                .toList();
    }

    private static BsonDocument orExempt(Stage match) {
        BsonArray cases =
                BsonArray.parse("[{$not: {$in: ['$operationType', ['insert', 'update', 'replace', 'delete']]}}]");
        if (match.reads.contains(AFTER)) {
            cases.add(
                    BsonDocument.parse("{$and: [{$eq: ['$operationType', 'update']}, {$not: '$" + HAS_AFTER + "'}]}"));
            // A delete has no document to test, so it passes unless the condition covers deletes. Otherwise a row that
            // was sent would never be deleted.
            if (!match.reads.contains("operationType") && !match.reads.contains(BEFORE)) {
                cases.add(BsonDocument.parse("{$eq: ['$operationType', 'delete']}"));
            }
        }
        BsonDocument exempt = new BsonDocument("$or", cases);
        // The server tries alternatives in any order, and an expression can fail on an event that it was not meant for.
        BsonDocument condition =
                EventPaths.withExpressions(match.body, test -> choice(exempt, BsonBoolean.FALSE, test));
        return new BsonDocument("$or", new BsonArray(List.of(new BsonDocument("$expr", exempt), condition)));
    }

    private static BsonDocument isDocument(String field) {
        return BsonDocument.parse("{$eq: [{$type: '$" + field + "'}, 'object']}");
    }
}
