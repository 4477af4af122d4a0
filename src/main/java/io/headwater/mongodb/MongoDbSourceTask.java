package io.headwater.mongodb;

import io.headwater.connect.HeadwaterTask;

/** Reads the change streams that {@link MongoDbSourceConnector} assigned to it. */
public final class MongoDbSourceTask extends HeadwaterTask {
    public MongoDbSourceTask() {
        super(new MongoType());
    }
}
