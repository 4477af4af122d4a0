package io.headwater.cosmos;

import io.headwater.promises.Promises;
import io.headwater.promises.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The promises on the all-versions feed, where every write can be counted. */
class CosmosAllVersionsPromisesIT extends Promises {
    @Override
    protected Table newTable() {
        return new PromisedContainer(TestAccount.withAllVersions(), "all-versions");
    }

    /** Every build disrupts MongoDB on an exactly-once worker, and this database on the other kind. */
    @Test
    @Override
    protected void replayEqualsTheTableAfterEveryDisruptionOnAnAtLeastOnceWorker() {
        super.replayEqualsTheTableAfterEveryDisruptionOnAnAtLeastOnceWorker();
    }

    @Test
    @Tag("slow")
    @Override
    protected void replayEqualsTheTableAfterEveryDisruptionOnAnExactlyOnceWorker() {
        super.replayEqualsTheTableAfterEveryDisruptionOnAnExactlyOnceWorker();
    }
}
