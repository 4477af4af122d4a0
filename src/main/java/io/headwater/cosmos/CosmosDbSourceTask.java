package io.headwater.cosmos;

import io.headwater.connect.HeadwaterTask;

/** Reads the feed ranges that {@link CosmosDbSourceConnector} assigned to it. */
public final class CosmosDbSourceTask extends HeadwaterTask {
    public CosmosDbSourceTask() {
        super(new CosmosType());
    }
}
