package io.headwater.neo4j;

import io.headwater.connect.HeadwaterConnector;

/** Snapshots a Neo4j graph into Kafka topics, and streams its changes through change data capture. */
public final class Neo4jSourceConnector extends HeadwaterConnector {
    public Neo4jSourceConnector() {
        super(new Neo4jType(), Neo4jSourceTask.class);
    }
}
