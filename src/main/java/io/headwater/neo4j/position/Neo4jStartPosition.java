package io.headwater.neo4j.position;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.headwater.model.SourceException;
import java.util.List;

/** Finds the change identifier in what a user pasted. */
public final class Neo4jStartPosition {
    /** Identifiers are opaque, so only the server can say more. */
    static final String FORM = "[A-Za-z0-9_+/=-]{16,1024}";

    private Neo4jStartPosition() {}

    /** Takes it bare or quoted, or the official connector's offset, alone or as Connect's REST API lists it. */
    public static String parse(String pasted) {
        String text = pasted.strip();
        List<String> found = List.of(text.replaceAll("^[\"']|[\"']$", ""));
        if (text.startsWith("{") || text.startsWith("[")) {
            try {
                found = new ObjectMapper().readTree(text).findValuesAsText("value");
            } catch (JsonProcessingException e) {
                found = List.of();
            }
        }
        if (found.size() != 1 || !found.get(0).matches(FORM)) {
            throw SourceException.fatal("This position is not one Neo4j change identifier. Give the id from "
                    + "db.cdc.current() or db.cdc.query(), or the official connector's offset, {\"value\": \"<id>\"}.");
        }
        return found.get(0);
    }
}
