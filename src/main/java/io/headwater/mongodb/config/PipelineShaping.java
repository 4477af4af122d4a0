package io.headwater.mongodb.config;

import static io.headwater.mongodb.config.MongoConfig.PIPELINE;

import io.headwater.model.ShapingRule;
import io.headwater.record.config.RecordConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonValue;

/**
 * {@code mongodb.pipeline} as shaping rules. They come from the user's own stages, since what the connector makes of
 * those can differ between releases.
 */
public final class PipelineShaping {
    private static final Set<String> OF_THE_ROW = Set.of("fullDocument", "documentKey", "ns");

    private final List<ShapingRule> rules = new ArrayList<>();

    /** The reshaping stages so far, on which the meaning of all later stages depends. */
    private String reshaping = "";

    private PipelineShaping() {}

    public static List<ShapingRule> of(MongoConfig config) {
        PipelineShaping shaping = new PipelineShaping();
        config.pipeline.given.forEach(stage -> stage.forEach(shaping::add));
        if (!shaping.reshaping.isEmpty()) {
            shaping.rules.add(ShapingRule.ofFields(PIPELINE, "", shaping.reshaping));
        }
        config.records.rulesOf(RecordConfig.KEY_FIELDS).stream()
                .filter(key -> config.pipeline.alters(key.dotted()))
                .forEach(key -> shaping.rules.add(
                        ShapingRule.ofKeys(PIPELINE, Objects.toString(key.table(), ""), "key " + shaping.reshaping)));
        return shaping.rules;
    }

    private void add(String operator, BsonValue body) {
        if (operator.equals("$match")) {
            body.asDocument().forEach(this::addCondition);
            return;
        }
        BsonDocument stage = new BsonDocument();
        new TreeMap<>(EventPaths.flatten(body.asDocument()))
                .forEach((path, value) -> stage.put(
                        path,
                        UserPipeline.isFlag(operator, value) ? BsonBoolean.valueOf(EventPaths.isTrue(value)) : value));
        reshaping += (operator.equals("$project") ? "$project" : "$set") + stage.toJson();
    }

    /** Conditions hold together, so their order and their grouping into stages mean nothing. */
    private void addCondition(String name, BsonValue test) {
        BsonDocument condition = new BsonDocument(name, canonical(test));
        Set<String> reads = EventPaths.pathsInQuery(condition).stream()
                .map(EventPaths::root)
                .collect(Collectors.toSet());
        String meaning = (reads.contains("fullDocument") ? reshaping : "") + condition.toJson();
        boolean testsRow = OF_THE_ROW.containsAll(reads);
        if (!name.equals("$comment") && (testsRow || reads.contains("fullDocument"))) {
            rules.add(ShapingRule.ofRows(PIPELINE, "", "row " + meaning));
        }
        if (!testsRow) {
            rules.add(ShapingRule.ofChanges(PIPELINE, "", "change " + meaning, true));
        }
    }

    /** The order of operators means nothing, unlike that of a literal document's fields. Nor does a number's type. */
    private static BsonValue canonical(BsonValue value) {
        if (value.isArray()) {
            return new BsonArray(
                    value.asArray().stream().map(PipelineShaping::canonical).toList());
        }
        if (value.isInt32()
                || (value.isDouble()
                        && value.asDouble().getValue() == value.asDouble().longValue())) {
            return new BsonInt64(value.asNumber().longValue());
        }
        if (!value.isDocument()) {
            return value;
        }
        BsonDocument fields = value.asDocument();
        boolean operators = fields.keySet().stream().allMatch(name -> name.startsWith("$"));
        BsonDocument sorted = new BsonDocument();
        (operators ? new TreeMap<>(fields) : fields).forEach((name, inner) -> sorted.put(name, canonical(inner)));
        return sorted;
    }
}
