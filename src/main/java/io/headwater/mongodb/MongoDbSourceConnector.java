package io.headwater.mongodb;

import io.headwater.connect.HeadwaterConnector;

/** Turns a MongoDB deployment's collections into topics. */
public final class MongoDbSourceConnector extends HeadwaterConnector {
    public MongoDbSourceConnector() {
        super(new MongoType(), MongoDbSourceTask.class);
    }
}
