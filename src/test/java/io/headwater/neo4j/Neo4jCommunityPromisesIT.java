package io.headwater.neo4j;

import io.headwater.neo4j.standin.StandIn;
import io.headwater.promises.Promises;
import io.headwater.promises.Table;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

/** The promises with {@code neo4j.feed=none}, on the real Community server with nothing of ours in it. */
@Tag("slow")
class Neo4jCommunityPromisesIT extends Promises {
    private static StandIn community;

    @BeforeAll
    static void startServer() {
        community = StandIn.start(StandIn.Option.NO_CDC);
    }

    @AfterAll
    static void stopServer() {
        community.close();
    }

    @Override
    protected Table newTable() {
        return new PromisedLabel(community).withoutFeed();
    }
}
