package io.headwater.cosmos;

import io.headwater.connect.HeadwaterConnector;

/** Follows the change feeds of an Azure Cosmos DB database's containers. */
public final class CosmosDbSourceConnector extends HeadwaterConnector {
    public CosmosDbSourceConnector() {
        super(new CosmosType(), CosmosDbSourceTask.class);
    }
}
