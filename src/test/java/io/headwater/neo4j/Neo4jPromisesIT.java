package io.headwater.neo4j;

import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.promises.Promises;
import io.headwater.promises.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class Neo4jPromisesIT extends Promises {
    @Override
    protected Table newTable() {
        return new PromisedLabel(Neo4jServer.shared());
    }

    /** Every build has {@link Neo4jReconcileIT}, and disrupts the other databases. */
    @Test
    @Tag("slow")
    @Override
    protected void replayEqualsTheTableAfterEveryDisruptionOnAnExactlyOnceWorker() {
        super.replayEqualsTheTableAfterEveryDisruptionOnAnExactlyOnceWorker();
    }
}
