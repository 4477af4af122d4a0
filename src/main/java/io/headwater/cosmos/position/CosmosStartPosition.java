package io.headwater.cosmos.position;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.config.PastedOffsets;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The value of {@code start.position}: continuation tokens of the Java SDK, or JSON that holds the offsets of
 * Microsoft's V2 Kafka connector or the leases of a change feed processor, at any depth.
 */
public record CosmosStartPosition(List<ContinuationToken> tokens, List<Lease> leases) {
    private static final String V2_TOKEN = "cosmos.source.feedRange.responseContinuation";
    private static final String V2_ITEM_LSN = "cosmos.source.feedRange.item.lsn";
    private static final String LEASE_TOKEN = "ContinuationToken";
    private static final String FIX = "Paste the answer of GET /connectors/<name>/offsets for Microsoft's V2"
            + " connector, the whole lease items of a change feed processor, or continuation tokens of the Java SDK.";

    public static CosmosStartPosition parse(String text) {
        List<ContinuationToken> tokens = new ArrayList<>();
        List<Lease> leases = new ArrayList<>();
        try {
            if (text.contains("{")) {
                PastedOffsets.find(
                                text,
                                node -> node.hasNonNull(V2_TOKEN)
                                        || Lease.isLease(node)
                                        || node.hasNonNull(LEASE_TOKEN))
                        .forEach(offset -> collect(offset, tokens, leases));
            } else {
                text.replaceAll("[\\s,\"'\\[\\]]+", "\n")
                        .lines()
                        .filter(token -> !token.isEmpty())
                        .forEach(token -> tokens.add(ContinuationToken.parse(token)));
            }
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("Headwater cannot read this position. " + FIX, e);
        }
        if (tokens.isEmpty() && leases.stream().allMatch(lease -> lease.checkpoint() == null)) {
            throw new IllegalArgumentException("This holds no position. " + FIX);
        }
        return new CosmosStartPosition(tokens, leases);
    }

    /** The part that belongs to one container, with its leases turned into tokens. */
    public CosmosStartPosition of(String host, Table table, String rid, Supplier<List<PhysicalPartition>> partitions) {
        List<Lease> own =
                leases.stream().filter(lease -> lease.isOf(host, table, rid)).toList();
        List<String> processors =
                own.stream().map(Lease::processor).distinct().sorted().toList();
        if (processors.size() > 1) {
            throw SourceException.fatal("start.position holds the leases of " + processors.size() + " processors of "
                    + table + ": " + String.join(", ", processors) + ". Paste only those of the one to take over from:"
                    + " SELECT * FROM c WHERE STARTSWITH(c.id, '<one of these>..').");
        }
        String path = "dbs/" + table.database() + "/colls/" + table.name();
        Stream<ContinuationToken> named =
                tokens.stream().filter(token -> List.of(rid, path, "/" + path).contains(token.owner()));
        return new CosmosStartPosition(
                Stream.concat(named, Lease.tokens(own, partitions).stream()).toList(), List.of());
    }

    /** Cuts a range wherever a token's range begins or ends. */
    public List<HashRange> cut(HashRange range) {
        TreeSet<String> bounds = new TreeSet<>(List.of(range.max()));
        tokens.forEach(token -> token.ranges().forEach(one -> bounds.addAll(List.of(one.min(), one.max()))));
        List<HashRange> pieces = new ArrayList<>();
        String min = range.min();
        for (String max : bounds.subSet(range.min(), false, range.max(), true)) {
            pieces.add(new HashRange(min, max));
            min = max;
        }
        return pieces;
    }

    /** Where one of those pieces stands. A split partition's offset stays beside its children's, so the furthest wins. */
    public Optional<Segment> furthest(HashRange piece) {
        return tokens.stream()
                .flatMap(token -> token.segments().stream())
                .filter(segment -> segment.range().overlaps(piece))
                .max(Comparator.comparing(Segment::cursor))
                .map(segment -> Segment.after(piece, segment.cursor().lsn()));
    }

    /** The start time that the tokens were read with, or 0. */
    public long since() {
        return tokens.stream().mapToLong(ContinuationToken::since).min().orElse(0);
    }

    private static void collect(JsonNode json, List<ContinuationToken> tokens, List<Lease> leases) {
        if (json.hasNonNull(V2_TOKEN)) {
            ContinuationToken pageEnd =
                    ContinuationToken.parse(json.get(V2_TOKEN).asText());
            tokens.add(json.hasNonNull(V2_ITEM_LSN) ? beforeItem(pageEnd, json.get(V2_ITEM_LSN)) : pageEnd);
        } else if (Lease.isLease(json)) {
            leases.add(Lease.parse(json));
        } else {
            tokens.add(ContinuationToken.parse(json.get(LEASE_TOKEN).asText()));
        }
    }

    /**
     * That connector stores the page's end beside the LSN of the last item sent, and nothing tells whether the item's
     * transaction was sent whole. So the transaction is read again.
     */
    private static ContinuationToken beforeItem(ContinuationToken pageEnd, JsonNode itemLsn) {
        long before = Math.max(0, Long.parseLong(itemLsn.asText()) - 1);
        List<Segment> segments = pageEnd.segments().stream()
                .map(segment -> Segment.after(
                        segment.range(), Math.min(before, segment.cursor().lsn())))
                .toList();
        return new ContinuationToken(pageEnd.owner(), pageEnd.feed(), pageEnd.since(), pageEnd.ranges(), segments);
    }
}
