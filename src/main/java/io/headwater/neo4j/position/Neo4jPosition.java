package io.headwater.neo4j.position;

import io.headwater.model.SourceException;
import io.headwater.neo4j.value.Neo4jEvent;
import io.headwater.spi.Position;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A position in the feed. Its text is a change identifier, followed by those of the other parts that apply.
 *
 * @param sent {@code sent <txId>/<seq>}. Under {@code key.unique} a transaction must be read from its start for {@link
 *     io.headwater.neo4j.stream.TakenKeys}, so the identifier lies before it, and this is the last change that was sent
 * @param expanded {@code at <txId>/<seq>/<id>}: a change of a node, and the last of its relationships that was sent
 * @param unsettled {@code unsettled}: relationships were looked up in a state that is newer than this position
 * @param store {@code in <store>}: the part that all element ids of the database share, which a restore changes
 */
public record Neo4jPosition(
        String id,
        @Nullable ChangeMark sent,
        @Nullable ChangeMark expanded,
        boolean unsettled,
        @Nullable String store) implements Position {
    private static final String STORE = "[\\w-]{1,64}";
    private static final Pattern ELEMENT_ID = Pattern.compile("\\d+:(" + STORE + "):\\d+");
    private static final Pattern TEXT =
            Pattern.compile("(" + Neo4jStartPosition.FORM + ")(?: sent (\\d{1,18})/(\\d{1,18}))?"
                    + "(?: at (\\d{1,18})/(\\d{1,18})/(\\d{1,19}))?( unsettled)?(?: in (" + STORE + "))?");

    /** A change, and for {@code expanded} a relationship's {@code id()}. */
    public record ChangeMark(long txId, long seq, long relationship) {}

    public static Neo4jPosition at(String id) {
        return new Neo4jPosition(id, null, null, false, null);
    }

    public static Optional<Neo4jPosition> parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        return Optional.of(new Neo4jPosition(
                parts.group(1),
                parts.group(2) == null
                        ? null
                        : new ChangeMark(Long.parseLong(parts.group(2)), Long.parseLong(parts.group(3)), 0),
                parts.group(4) == null
                        ? null
                        : new ChangeMark(
                                Long.parseLong(parts.group(4)),
                                Long.parseLong(parts.group(5)),
                                Long.parseUnsignedLong(parts.group(6))),
                parts.group(7) != null,
                parts.group(8)));
    }

    public boolean hasSent(Neo4jEvent event) {
        long txId = event.transaction().id();
        return sent != null && (txId < sent.txId || (txId == sent.txId && event.seq() <= sent.seq));
    }

    public boolean hasSent(Neo4jEvent event, long relationship) {
        return hasSent(event)
                || (expanded != null
                        && expanded.txId == event.transaction().id()
                        && expanded.seq == event.seq()
                        && relationship <= expanded.relationship);
    }

    /** Whether any relationship of this change's node has been passed. */
    public boolean hasExpanded(Neo4jEvent event) {
        return hasSent(event, Long.MIN_VALUE);
    }

    public Neo4jPosition expandedTo(Neo4jEvent event, long relationship) {
        return new Neo4jPosition(
                id, sent, new ChangeMark(event.transaction().id(), event.seq(), relationship), true, store);
    }

    /**
     * This position, tied to the store that an element id names. From Neo4j 2025.04 a change identifier can outlive a
     * restore, after which changes would land under new keys beside the old rows.
     */
    public Neo4jPosition inStoreOf(String elementId) {
        if (store != null && elementId.startsWith(store, 2)) {
            return this;
        }
        Matcher parts = ELEMENT_ID.matcher(elementId);
        if (!parts.matches()) {
            return this;
        }
        if (store != null && !store.equals(parts.group(1))) {
            throw SourceException.positionLost(
                    "The database has other element ids than when the position was stored: it "
                            + "was restored or copied. Its changes would no longer replace the rows in the topics.");
        }
        return new Neo4jPosition(id, sent, expanded, unsettled, parts.group(1));
    }

    @Override
    public boolean isSameAs(Position stored) {
        return parse(stored.text())
                .filter(other -> id.equals(other.id)
                        && Objects.equals(sent, other.sent)
                        && Objects.equals(expanded, other.expanded))
                .isPresent();
    }

    @Override
    public String text() {
        return id
                + (sent == null ? "" : " sent " + sent.txId + "/" + sent.seq)
                + (expanded == null ? "" : " at " + expanded.txId + "/" + expanded.seq + "/" + expanded.relationship)
                + (unsettled ? " unsettled" : "")
                + (store == null ? "" : " in " + store);
    }
}
