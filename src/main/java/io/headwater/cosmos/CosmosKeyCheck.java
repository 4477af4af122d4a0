package io.headwater.cosmos;

import static io.headwater.record.RecordConfig.FIELDS_EXCLUDE;
import static io.headwater.record.RecordConfig.FIELDS_INCLUDE;
import static io.headwater.record.RecordConfig.FIELDS_MASK;
import static io.headwater.record.RecordConfig.KEY_FIELDS;
import static io.headwater.record.RecordConfig.KEY_UNIQUE;

import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.ConnectorConfigs;
import io.headwater.cosmos.config.CosmosConfig;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.cosmos.value.PartitionKey;
import io.headwater.model.Operation;
import io.headwater.model.Table;
import io.headwater.record.RecordConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Record settings that a container's partition key, or what its feed leaves out, can't honour. */
final class CosmosKeyCheck {
    private static final List<String> HIDING = List.of(FIELDS_INCLUDE, FIELDS_EXCLUDE, FIELDS_MASK);

    private final RecordConfig records;
    private final boolean bareDeletes;

    /** The record settings with each hiding rule alone, to tell which one is at fault. */
    private final Map<String, RecordConfig> alone = new LinkedHashMap<>();

    CosmosKeyCheck(HeadwaterConfig settings) {
        records = new RecordConfig(settings);
        bareDeletes = new CosmosConfig(settings).feed() == FeedMode.ALL_VERSIONS
                && settings.operations().contains(Operation.DELETE);
        for (String setting : HIDING) {
            Map<String, String> config = new HashMap<>();
            settings.originals().forEach((name, value) -> {
                if (value != null && (name.equals(setting) || !HIDING.contains(name))) {
                    config.put(name, value.toString());
                }
            });
            alone.put(setting, new RecordConfig(ConnectorConfigs.parse(new CosmosType(), config)));
        }
    }

    List<ConfigProblem> problems(Table table, PartitionKey key) {
        List<ConfigProblem> problems = new ArrayList<>();
        alone.forEach((setting, rules) -> key.paths().stream()
                .filter(path -> rules.hides(table, path))
                .forEach(path -> problems.add(new ConfigProblem(
                        setting,
                        "This hides " + String.join(".", path) + ", the partition key of " + table
                                + ", which every record's key holds. Let that field through."))));
        List<List<String>> fields = records.keyFields(table);
        boolean beyondIdentity = fields.stream()
                .anyMatch(path -> !path.equals(List.of("id")) && !key.paths().contains(path));
        if (beyondIdentity && records.keyUnique()) {
            problems.add(new ConfigProblem(
                    KEY_UNIQUE,
                    "Cosmos DB does not give an item's old state, so a changed key could not be deleted. Key " + table
                            + " by id and its partition key, or remove key.unique."));
        } else if (records.keyUnique()
                && !fields.isEmpty()
                && !(fields.contains(List.of("id")) && fields.containsAll(key.paths()))) {
            problems.add(new ConfigProblem(
                    KEY_UNIQUE,
                    "Only id and the whole partition key together identify an item of " + table + ", so one item's"
                            + " tombstone could erase another. Put them all in key.fields, or remove key.unique."));
        } else if (beyondIdentity && bareDeletes) {
            problems.add(new ConfigProblem(
                    KEY_FIELDS,
                    "A delete in " + table + " names only its id and partition key. Key by those fields, or set"
                            + " operations=create,update."));
        }
        return problems;
    }
}
