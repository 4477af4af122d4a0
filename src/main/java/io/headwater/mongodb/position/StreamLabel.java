package io.headwater.mongodb.position;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.zip.CRC32;
import org.bson.BsonDocument;

/**
 * Tells whether a position came from a stream like this one. It is stored as {@link MongoPosition#filter}.
 *
 * @param scope a checksum of what the stream watches: a collection, a database or the deployment
 * @param stages a checksum of its pipeline
 */
public record StreamLabel(String scope, String stages) {
    public static StreamLabel of(Namespaces namespaces, List<BsonDocument> stages) {
        return new StreamLabel(
                checksum(namespaces.onlyDatabase() + "/" + namespaces.onlyCollection()),
                checksum(stages.stream().map(BsonDocument::toJson).toList().toString()));
    }

    /** Says whether the stream asked for images, so that the next one need not ask until that may have changed. */
    public String text(boolean images) {
        return scope + ":" + stages + (images ? "" : "-bare");
    }

    /** False if unknown, as for a position that was pasted or inherited from another stream. */
    public boolean hasScopeOf(MongoPosition position) {
        return position.filter().startsWith(scope + ":");
    }

    /** Of a stored {@link #text}, which may be unknown, and a present one. */
    static boolean haveSameScope(String stored, String present) {
        return stored.startsWith(present.substring(0, present.indexOf(':') + 1));
    }

    private static String checksum(String text) {
        CRC32 checksum = new CRC32();
        checksum.update(text.getBytes(UTF_8));
        return Long.toHexString(checksum.getValue());
    }
}
