package io.headwater.mongodb.position;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.config.PastedOffsets;
import java.util.Base64;
import java.util.List;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.RawBsonDocument;
import org.bson.json.JsonParseException;

/** Reads {@code start.position}: a resume token, or the offset that another connector stored. */
public final class MongoStartPosition {
    /** Bounds the parser's recursion. No real offset has nearly this many. */
    private static final int MOST_BRACKETS = 200;

    private MongoStartPosition() {}

    public static MongoPosition parse(String text) {
        String clean = PastedOffsets.unquoted(text);
        if (clean.chars().filter(c -> c == '{' || c == '[').count() > MOST_BRACKETS) {
            throw new IllegalArgumentException(
                    "This has over " + MOST_BRACKETS + " objects and lists. Paste one offset.");
        }
        // The BSON parser goes first, since it also takes what mongosh prints.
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
        List<JsonNode> entries = PastedOffsets.find(pasted.toJson(), node -> node.isObject() && !node.has("offsets"));
        if (entries.size() != 1) {
            throw new IllegalArgumentException("This has " + entries.size() + " offsets. Paste only the current one.");
        }
        BsonDocument entry = BsonDocument.parse(entries.get(0).toString());
        return entry.isDocument("offset") ? entry.getDocument("offset") : entry;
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
