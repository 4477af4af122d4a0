package io.headwater.mongodb;

import io.headwater.promises.Promises;
import io.headwater.promises.Table;
import io.headwater.rig.MongoDeployment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The promises, on a real MongoDB. */
class MongoDbPromisesIT extends Promises {
    private MongoDeployment tinyOplog;

    @Override
    protected Table newTable() {
        return new PromisedCollection(MongoDeployment.shared());
    }

    @Override
    protected Table newTableWithShortHistory() {
        // The oplog is cut back only as far as the last checkpoint.
        tinyOplog = MongoDeployment.own()
                .arguments("--oplogSize", "1", "--syncdelay", "1")
                .replicaSet(1);
        return new PromisedCollection(tinyOplog);
    }

    @AfterEach
    void stopOwnServer() {
        if (tinyOplog != null) {
            tinyOplog.close();
        }
    }

    /** In every build. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @Override
    protected void withoutKafkaATaskStopsBeforeItsTopicGoesWrongAndBothFixesWork(boolean exactlyOnce) {
        super.withoutKafkaATaskStopsBeforeItsTopicGoesWrongAndBothFixesWork(exactlyOnce);
    }
}
