package io.headwater.mongodb;

import io.headwater.connect.HeadwaterTask;

public final class MongoDbSourceTask extends HeadwaterTask {
    public MongoDbSourceTask() {
        super(new MongoType());
    }
}
