package io.headwater.mongodb.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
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

    /** Where a view's stream puts the images that have yet to go through the stages. */
    public static final String UNFILTERED_AFTER = "headwaterAfter";

    public static final String UNFILTERED_BEFORE = "headwaterBefore";

    /** False on an update that cannot have taken its document out of the view. */
    public static final String MAY_LEAVE = "headwaterMayLeave";

    static final String AFTER = "fullDocument";
    static final String BEFORE = "fullDocumentBeforeChange";
    private static final List<BsonValue> WRITES = BsonArray.parse("['insert', 'update', 'replace', 'delete']");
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
            HAS_BEFORE,
            UNFILTERED_AFTER,
            UNFILTERED_BEFORE,
            MAY_LEAVE);

    private final List<PipelineStage> stages = new ArrayList<>();

    /** As the user wrote them, but with a stage for each condition, and {@code $unset} as {@code $project}. */
    final List<BsonDocument> given = new ArrayList<>();

    private UserPipeline() {}

    public static UserPipeline parse(String text) {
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

    private static BsonArray list(String text) {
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
        given.add(new BsonDocument("$match", condition));
        if (name.equals("operationType") && namesEveryWrite(test)) {
            return;
        }
        PipelineStage stage = new PipelineStage("$match", condition, EventPaths.pathsInQuery(condition));
        if (stage.reads(AFTER)
                && !stage.paths().stream()
                        .map(EventPaths::root)
                        .allMatch(field -> OF_EVERY_ROW.contains(field) || field.equals(BEFORE))) {
            throw new IllegalArgumentException(
                    "A condition on fullDocument must also hold for a looked-up document, which"
                            + " has only operationType, ns and documentKey beside it. Test the other fields in a $match of their own.");
        }
        stages.add(stage);
    }

    /** Other connectors' examples have this condition. It leaves nothing out, so it does not make a log of the topics. */
    private static boolean namesEveryWrite(BsonValue test) {
        return test instanceof BsonDocument operators
                && operators.size() == 1
                && operators.get("$in") instanceof BsonArray types
                && types.containsAll(WRITES);
    }

    private void addReshaping(String operator, BsonDocument body) {
        given.add(new BsonDocument(operator, body));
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
        Set<String> reads = EventPaths.pathsInExpression(paths);
        if (!reads.stream().map(EventPaths::root).allMatch(OF_EVERY_ROW::contains) || paths.isEmpty()) {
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
        stages.add(new PipelineStage(operator, both, reads));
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

    static boolean isFlag(String operator, BsonValue value) {
        return operator.equals("$project") && (value.isBoolean() || value.isNumber());
    }

    static BsonDocument choice(BsonValue test, BsonValue then, BsonValue otherwise) {
        return new BsonDocument("$cond", new BsonArray(List.of(test, then, otherwise)));
    }

    /** Whether a stage drops or writes any part of this field of the document. */
    boolean alters(String path) {
        return stages.stream().anyMatch(stage -> stage.alters(path));
    }

    public boolean isEmpty() {
        return stages.isEmpty();
    }

    public boolean hasConditions() {
        return stages.stream().anyMatch(PipelineStage::isMatch);
    }

    public boolean readsDocument() {
        return stages.stream().anyMatch(PipelineStage::needsDocument);
    }

    /** Whether a document can be left out for what it holds. */
    public boolean filtersDocuments() {
        return stages.stream().anyMatch(PipelineStage::testsDocument);
    }

    /** Whether what is sent depends on more than the document, so that no query says what a topic should hold. */
    public boolean filtersEvents() {
        return !Stream.concat(stages.stream().filter(PipelineStage::isMatch), deciding(stages).stream())
                .allMatch(PipelineStage::dependsOnlyOnTheRow);
    }

    /** Whether the topics hold the documents that match, so that a write can take one in or out. */
    public boolean isView() {
        return filtersDocuments() && !filtersEvents();
    }

    /** The stages that have a part in whether a document passes: all up to the last condition on it. */
    static List<PipelineStage> deciding(List<PipelineStage> stages) {
        int end = stages.size();
        while (end > 0 && !stages.get(end - 1).testsDocument()) {
            end--;
        }
        return stages.subList(0, end);
    }

    /** The {@code $match} stages that read none of these fields, nor chance or the clock. */
    public List<BsonDocument> conditionsApartFrom(Set<String> fields) {
        return stages.stream()
                .filter(stage -> stage.isMatch()
                        && stage.isRepeatable()
                        && fields.stream().noneMatch(stage::reads))
                .map(PipelineStage::toBson)
                .toList();
    }

    public boolean testsPreImages() {
        return stages.stream().anyMatch(stage -> stage.reads(BEFORE));
    }

    /** A filter on events that tests the new state says nothing of the old one, which may be what it is meant to hide. */
    public boolean withholdsPreImages() {
        return filtersEvents() && stages.stream().anyMatch(stage -> stage.testsDocument() && !stage.reads(BEFORE));
    }

    /** Whether a collation could change which documents pass. */
    public boolean mayCompareText() {
        return deciding(stages).stream().anyMatch(stage -> stage.needsDocument() && EventPaths.holdsText(stage.body()));
    }

    public List<BsonDocument> forStream(boolean collated) {
        return new StreamStages(stages, isView(), collated).toBson();
    }

    /** For snapshot rows, shaped as inserts. */
    public List<BsonDocument> forRows() {
        return stages.stream().map(PipelineStage::toBson).toList();
    }

    /** See {@link RowQuery}. */
    public BsonDocument asQuery(Predicate<BsonDocument> holdsForEveryRow) {
        return new RowQuery(stages, holdsForEveryRow).toBson();
    }

    /** For looked-up documents and images, whose events have already passed the conditions that need no document. */
    public List<BsonDocument> forLookups() {
        return stages.stream()
                .filter(PipelineStage::needsDocument)
                .map(PipelineStage::toBson)
                .toList();
    }
}
