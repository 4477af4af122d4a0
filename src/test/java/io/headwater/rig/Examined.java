package io.headwater.rig;

import com.mongodb.client.MongoClient;
import java.util.List;
import org.bson.Document;

/** How many documents and index keys a mongod has examined for all queries so far. */
public record Examined(long documents, long keys) {
    public static Examined by(MongoClient server) {
        Document counts = server.getDatabase("admin")
                .runCommand(new Document("serverStatus", 1))
                .getEmbedded(List.of("metrics", "queryExecutor"), Document.class);
        return new Examined(counts.getLong("scannedObjects"), counts.getLong("scanned"));
    }
}
