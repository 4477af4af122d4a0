package io.headwater.mongodb.position;

import java.util.Base64;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.RawBsonDocument;
import org.bson.json.JsonParseException;

/** Reads {@code start.position}: a resume token, or the offset that another connector stored. */
public final class MongoStartPosition {
    /** The parser recurses, and no offset comes near this. */
    private static final int MOST_BRACKETS = 200;

    private MongoStartPosition() {}

    public static MongoPosition parse(String text) {
        String clean = text.strip().replaceAll("^[\"']|[\"']$", "");
        if (clean.chars().filter(c -> c == '{' || c == '[').count() > MOST_BRACKETS) {
            throw new IllegalArgumentException(
                    "This has over " + MOST_BRACKETS + " objects and lists. Paste one offset.");
        }
        BsonDocument offset;
        try {
            offset = clean.startsWith("{") ? unwrapped(BsonDocument.parse(clean)) : data(clean);
        } catch (JsonParseException e) {
            throw unreadable(e);
        }
        if (isSet(offset, "copy") || isSet(offset, "initsync")) {
            throw new IllegalArgumentException(
                    "This offset was stored during the other connector's snapshot, so rows are"
                            + " missing. Let that snapshot end and paste its offset then, or use start.from=snapshot.");
        }
        try {
            return of(offset);
        } catch (RuntimeException e) {
            throw unreadable(e);
        }
    }

    /** The offset in what {@code GET /connectors/<name>/offsets} gives, or in one entry of it. */
    private static BsonDocument unwrapped(BsonDocument pasted) {
        if (pasted.isArray("offsets")) {
            BsonArray entries = pasted.getArray("offsets");
            if (entries.size() != 1 || !entries.get(0).isDocument()) {
                throw new IllegalArgumentException(
                        "This has " + entries.size() + " offsets. Paste only the current one.");
            }
            return unwrapped(entries.get(0).asDocument());
        }
        return pasted.isDocument("offset") ? pasted.getDocument("offset") : pasted;
    }

    private static MongoPosition of(BsonDocument offset) {
        if (offset.isString("_id")) {
            // MongoDB's own connector.
            return MongoPosition.of(BsonDocument.parse(offset.getString("_id").getValue()));
        }
        if (offset.isString("resume_token")) {
            // Debezium: the whole token as base64 BSON, or in older versions its hex.
            String token = offset.getString("resume_token").getValue();
            return MongoPosition.of(
                    token.matches("82\\p{XDigit}+")
                            ? data(token)
                            : new RawBsonDocument(Base64.getDecoder().decode(token)));
        }
        if (offset.isString("position")) {
            return MongoPosition.parse(offset.getString("position").getValue());
        }
        return MongoPosition.of(offset);
    }

    private static BsonDocument data(String hex) {
        return new BsonDocument("_data", new BsonString(hex));
    }

    private static boolean isSet(BsonDocument offset, String flag) {
        return BsonBoolean.TRUE.equals(offset.get(flag)) || new BsonString("true").equals(offset.get(flag));
    }

    private static IllegalArgumentException unreadable(RuntimeException cause) {
        return new IllegalArgumentException(
                "Give a resume token, as {\"_data\": \"82...\"} or its bare hex, or the stored"
                        + " offset of MongoDB's or Debezium's connector.",
                cause);
    }
}
