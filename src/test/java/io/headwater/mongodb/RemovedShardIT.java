package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Wait;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** MongoDB 7.0 and 8.0 differ here. {@code MONGODB_VERSION} chooses the server. */
@Tag("slow")
class RemovedShardIT {
    @Test
    void aShardThatIsRemovedDuringAStopLosesThePositionAndASnapshotGoesOn() {
        try (MongoDeployment cluster = MongoDeployment.own()
                        .arguments("--setParameter", "orphanCleanupDelaySecs=0")
                        .sharded(2);
                Capture capture = new Capture(cluster)) {
            capture.admin("{enableSharding: 'headwater_clock', primaryShard: 'shard0'}");
            capture.admin("{enableSharding: '" + capture.name + "', primaryShard: 'shard1'}");
            MongoCollection<BsonDocument> rows = capture.fill("rows", 1);
            capture.startReconciling("heartbeat.interval", "1h");
            rows.insertOne(bson("{_id: 'before the stop'}"));
            capture.connector.await("the insert", () -> capture.count("rows", "c") == 1);
            // This resumes from an event's token, which the router must be found to know.
            capture.whileStopped(() -> rows.insertOne(bson("{_id: 'in a harmless stop'}")));
            capture.connector.await("the next insert", () -> capture.count("rows", "c") == 2);

            capture.whileStopped(() -> {
                rows.insertOne(bson("{_id: 'on the removed shard'}"));
                capture.admin("{movePrimary: '" + capture.name + "', to: 'shard0'}");
                Wait.forThis("the removal")
                        .until(() -> capture.admin("{removeShard: 'shard1'}")
                                .getString("state")
                                .getValue()
                                .equals("completed"));
            });
            assertThat(capture.connector.awaitFailure())
                    .contains("position is lost", "A shard", "was removed")
                    .doesNotContain("larger oplog");

            capture.whileStopped(() -> {}, "on.position.lost", "snapshot", "heartbeat.interval", "200ms");
            capture.assertTopicsEqual("rows");
        }
    }
}
