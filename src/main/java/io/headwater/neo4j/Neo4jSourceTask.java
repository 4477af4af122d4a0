package io.headwater.neo4j;

import io.headwater.connect.HeadwaterTask;

/** Reads the databases that {@link Neo4jSourceConnector} assigns to it. */
public final class Neo4jSourceTask extends HeadwaterTask {
    public Neo4jSourceTask() {
        super(new Neo4jType());
    }
}
