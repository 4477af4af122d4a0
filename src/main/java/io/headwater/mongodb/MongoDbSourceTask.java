package io.headwater.mongodb;

import io.headwater.engine.HeadwaterTask;

public final class MongoDbSourceTask extends HeadwaterTask {
    public MongoDbSourceTask() {
        super(new MongoType());
    }
}
