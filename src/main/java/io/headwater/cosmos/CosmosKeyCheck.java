package io.headwater.cosmos;

import static io.headwater.record.config.RecordConfig.KEY_FIELDS;
import static io.headwater.record.config.RecordConfig.KEY_UNIQUE;

import io.headwater.config.ConfigProblems;
import io.headwater.config.HeadwaterConfig;
import io.headwater.cosmos.config.CosmosConfig;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.cosmos.value.PartitionKey;
import io.headwater.model.Operation;
import io.headwater.model.Table;
import io.headwater.record.config.KeyCheck;
import io.headwater.record.config.RecordConfig;
import java.util.List;

/** Checks the record settings against a container's partition key, and against what its feed leaves out. */
record CosmosKeyCheck(HeadwaterConfig settings, RecordConfig records) {

    void check(Table table, PartitionKey key, ConfigProblems problems) {
        KeyCheck check = new KeyCheck(records, table, key.paths());
        check.checkNotHidden("partition key", problems);
        List<List<String>> fields = records.keyFields(table);
        boolean beyondIdentity = check.needsOldState(List.of("id")::equals);
        if (beyondIdentity && records.keyUnique()) {
            problems.add(
                    KEY_UNIQUE,
                    "Cosmos DB does not give an item's old state, so a changed key could not be deleted. Key " + table
                            + " by id and its partition key, or remove key.unique.");
        } else if (records.keyUnique()
                && !fields.isEmpty()
                && !(fields.contains(List.of("id")) && fields.containsAll(key.paths()))) {
            problems.add(
                    KEY_UNIQUE,
                    "Only id and the whole partition key together identify an item of " + table + ", so one item's"
                            + " tombstone could erase another. Put them all in key.fields, or remove key.unique.");
        } else if (beyondIdentity
                && new CosmosConfig(settings).feed() == FeedMode.ALL_VERSIONS
                && settings.operations().contains(Operation.DELETE)) {
            problems.add(
                    KEY_FIELDS,
                    "A delete in " + table + " names only its id and partition key. Key by those fields, or set"
                            + " operations=create,update.");
        }
    }
}
