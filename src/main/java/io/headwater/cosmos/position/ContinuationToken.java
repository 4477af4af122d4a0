package io.headwater.cosmos.position;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.model.value.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The SDK's continuation token. Its public API can't resume at a chosen LSN, so this is the one place that knows the
 * token's layout, which the SDK keeps because its users store tokens.
 *
 * @param owner the container's rid, or its path where a change feed processor wrote the token
 * @param since the start time in epoch milliseconds, or 0
 * @param ranges all its ranges
 * @param segments those of its ranges that have been read, and so have an LSN
 */
public record ContinuationToken(
        String owner, FeedMode feed, long since, List<HashRange> ranges, List<Segment> segments) {

    /** Reads what follows a cursor. */
    public static String resuming(CosmosPosition position, Segment segment) {
        long lsn = segment.cursor().lsn();
        ObjectNode start = Json.MAPPER.createObjectNode();
        if (position.feed() == FeedMode.ALL_VERSIONS) {
            start.put("Type", "NOW");
        } else if (position.since() == 0) {
            start.put("Type", "BEGINNING");
        } else {
            start.put("Type", "POINT_IN_TIME").put("PointInTimeMs", position.since());
        }
        boolean unread = lsn == 0 && position.feed() == FeedMode.LATEST;
        return write(position.rid(), position.feed(), start, segment.range(), unread ? null : "\"" + lsn + "\"");
    }

    /** Reads nothing, and is answered with the present LSN. */
    public static String now(String rid, FeedMode feed, HashRange range) {
        return write(rid, feed, Json.MAPPER.createObjectNode().put("Type", "NOW"), range, null);
    }

    public static ContinuationToken parse(String text) {
        JsonNode state = decode(text);
        List<HashRange> ranges = new ArrayList<>();
        List<Segment> segments = new ArrayList<>();
        for (JsonNode entry : state.path("Continuation").path("Continuation")) {
            HashRange range = range(entry.path("range"));
            ranges.add(range);
            if (entry.hasNonNull("token")) {
                segments.add(Segment.after(
                        range, Long.parseLong(entry.get("token").asText().replace("\"", ""))));
            }
        }
        if (ranges.isEmpty()) {
            throw new IllegalArgumentException("The token has no ranges.");
        }
        return new ContinuationToken(
                state.path("Rid").asText(),
                state.path("Mode").asText().equals("FULL_FIDELITY") ? FeedMode.ALL_VERSIONS : FeedMode.LATEST,
                state.path("StartFrom").path("PointInTimeMs").asLong(),
                ranges,
                segments);
    }

    private static String write(String rid, FeedMode feed, ObjectNode start, HashRange range, @Nullable String etag) {
        ObjectNode bounds =
                Json.MAPPER.createObjectNode().put("min", range.min()).put("max", range.max());
        ObjectNode state = Json.MAPPER
                .createObjectNode()
                .put("V", 1)
                .put("Rid", rid)
                .put("Mode", feed == FeedMode.LATEST ? "INCREMENTAL" : "FULL_FIDELITY")
                .set("StartFrom", start);
        ObjectNode continuation =
                state.putObject("Continuation").put("V", 1).put("Rid", rid).set("Range", bounds);
        continuation.putArray("Continuation").addObject().put("token", etag).set("range", bounds);
        return Base64.getUrlEncoder().encodeToString(state.toString().getBytes(StandardCharsets.UTF_8));
    }

    private static JsonNode decode(String text) {
        try {
            return Json.MAPPER.readTree(Base64.getUrlDecoder().decode(text));
        } catch (IOException e) {
            throw new IllegalArgumentException("The token is not the SDK's.", e);
        }
    }

    static HashRange range(JsonNode bounds) {
        return new HashRange(bounds.path("min").asText(), bounds.path("max").asText());
    }
}
