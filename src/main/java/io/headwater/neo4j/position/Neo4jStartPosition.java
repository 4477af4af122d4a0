package io.headwater.neo4j.position;

import io.headwater.config.PastedOffsets;
import java.util.List;

/** Finds the change identifier in what a user pasted. */
public final class Neo4jStartPosition {
    /** Identifiers are opaque, so only the server can say more. */
    static final String FORM = "[A-Za-z0-9_+/=-]{16,1024}";

    private Neo4jStartPosition() {}

    /** Takes it bare or quoted, or the official connector's offset, alone or as Connect's REST API lists it. */
    public static String parse(String pasted) {
        String text = PastedOffsets.unquoted(pasted);
        List<String> found = List.of(text);
        if (text.startsWith("{") || text.startsWith("[")) {
            try {
                found = PastedOffsets.find(text, node -> node.has("value")).stream()
                        .map(offset -> offset.get("value").asText())
                        .toList();
            } catch (IllegalArgumentException e) {
                found = List.of();
            }
        }
        if (found.size() != 1 || !found.get(0).matches(FORM)) {
            throw new IllegalArgumentException("This position is not one Neo4j change identifier. Give the id from "
                    + "db.cdc.current() or db.cdc.query(), or the official connector's offset, {\"value\": \"<id>\"}.");
        }
        return found.get(0);
    }
}
