package io.headwater.cosmos.position;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.model.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A change feed processor's checkpoint for one range, as the .NET and Java SDKs store it.
 *
 * @param processor the lease's id up to its two dots: the user's prefix, the account's host, the database and the container
 * @param rangeId the partition key range id, in a lease of version 0
 * @param range null in a lease of version 0 that has no bounds
 * @param checkpoint null if the processor has not stored one yet
 */
public record Lease(
        String processor,
        String rangeId,
        @Nullable HashRange range,
        FeedMode feed,
        @Nullable Checkpoint checkpoint) {
    private static final String TOKEN = "ContinuationToken";
    private static final Pattern ETAG = Pattern.compile("\"?(\\d{1,18})\"?");

    /**
     * @param since the processor's start time in epoch milliseconds, or 0
     */
    record Checkpoint(long lsn, long since) {}

    static boolean isLease(JsonNode json) {
        return json.path("id").asText().contains("..")
                && (json.has(TOKEN) || json.has("LeaseToken") || json.has("PartitionId"));
    }

    static Lease parse(JsonNode json) {
        String id = json.path("id").asText();
        int dots = id.lastIndexOf("..");
        String processor = id.substring(0, dots);
        String rangeId = id.substring(dots + 2);
        String stored = json.path(TOKEN).asText("");
        Matcher etag = ETAG.matcher(stored);
        if (!stored.isEmpty() && !etag.matches()) {
            // Only Java's version 1 stores a whole token, which has exactly one range.
            ContinuationToken token = ContinuationToken.parse(stored);
            if (token.ranges().size() > 1) {
                throw new IllegalArgumentException("A lease has several ranges.");
            }
            Checkpoint checkpoint = token.segments().isEmpty()
                    ? null
                    : new Checkpoint(token.segments().get(0).cursor().lsn(), token.since());
            return new Lease(processor, rangeId, token.ranges().get(0), token.feed(), checkpoint);
        }
        JsonNode bounds =
                json.path(json.has("FeedRange") ? "FeedRange" : "feedRange").path("Range");
        HashRange range = bounds.isObject()
                ? ContinuationToken.range(bounds)
                : rangeId.contains("-") ? HashRange.parse(rangeId) : null;
        return new Lease(
                processor,
                rangeId,
                range,
                json.path("Mode").asText().equalsIgnoreCase("Full-Fidelity Feed")
                        ? FeedMode.ALL_VERSIONS
                        : FeedMode.LATEST,
                stored.isEmpty() ? null : new Checkpoint(Long.parseLong(etag.group(1)), 0));
    }

    /** Java's version 0 names the container. All others give its resource id. */
    boolean isOf(String host, Table table, String rid) {
        String named = host + "_" + table.database() + "_" + table.name();
        return processor.endsWith("_" + rid) || processor.endsWith(named);
    }

    /** The positions in one processor's leases. The partitions are asked for only if a lease has no bounds. */
    static List<ContinuationToken> tokens(List<Lease> leases, Supplier<List<PhysicalPartition>> partitions) {
        List<ContinuationToken> tokens = new ArrayList<>();
        List<Lease> unbounded = new ArrayList<>();
        for (Lease lease : leases) {
            if (lease.range == null) {
                unbounded.add(lease);
            } else {
                lease.over(lease.range).ifPresent(tokens::add);
            }
        }
        if (!unbounded.isEmpty()) {
            for (PhysicalPartition partition : partitions.get()) {
                ruling(unbounded, partition)
                        .flatMap(lease -> lease.over(partition.range()))
                        .ifPresent(tokens::add);
            }
        }
        return tokens;
    }

    /** A partition's own lease, or else the least advanced of its ancestors', which may be the parts of a merge. */
    private static Optional<Lease> ruling(List<Lease> leases, PhysicalPartition partition) {
        return leases.stream()
                .filter(lease -> lease.rangeId.equals(partition.id()))
                .findAny()
                .or(() -> leases.stream()
                        .filter(lease -> partition.parents().contains(lease.rangeId))
                        .min(Comparator.comparingLong(lease -> lease.checkpoint == null ? 0 : lease.checkpoint.lsn())));
    }

    private Optional<ContinuationToken> over(HashRange bounds) {
        return Optional.ofNullable(checkpoint)
                .map(at -> new ContinuationToken(
                        processor, feed, at.since(), List.of(bounds), List.of(Segment.after(bounds, at.lsn()))));
    }
}
