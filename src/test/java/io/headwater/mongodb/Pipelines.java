package io.headwater.mongodb;

import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.ShapingRule;
import io.headwater.mongodb.config.MongoConfig;
import io.headwater.mongodb.config.PipelineShaping;
import java.util.List;
import java.util.Map;

/** Gives tests of other packages what the connector makes of a pipeline. */
public final class Pipelines {
    private Pipelines() {}

    public static List<ShapingRule> shapingRules(String pipeline, String keyFields) {
        Map<String, String> config = Map.of(
                "topic.prefix",
                "t",
                "mongodb.uri",
                "mongodb://localhost",
                "mongodb.pipeline",
                pipeline,
                "key.fields",
                keyFields);
        return PipelineShaping.of(new MongoConfig(ConnectorConfigs.parse(new MongoType(), config)));
    }
}
