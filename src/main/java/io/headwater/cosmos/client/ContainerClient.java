package io.headwater.cosmos.client;

import com.azure.cosmos.BridgeInternal;
import com.azure.cosmos.CosmosAsyncContainer;
import com.azure.cosmos.CosmosBridgeInternal;
import com.azure.cosmos.CosmosException;
import com.azure.cosmos.implementation.PartitionKeyRange;
import com.azure.cosmos.implementation.routing.PartitionKeyInternalHelper;
import com.azure.cosmos.models.CosmosChangeFeedRequestOptions;
import com.azure.cosmos.models.FeedResponse;
import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.cosmos.position.ContinuationToken;
import io.headwater.cosmos.position.CosmosPosition;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.cosmos.position.HashRange;
import io.headwater.cosmos.position.PhysicalPartition;
import io.headwater.cosmos.position.Segment;
import io.headwater.cosmos.value.FeedBody;
import io.headwater.cosmos.value.FeedItem;
import io.headwater.cosmos.value.ItemProjection;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.spi.PageSize;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one container's feeds, a page of one range at a time. */
public final class ContainerClient {
    /** Larger pages cost more in garbage collection, which copies every page that is still in use. */
    private static final int MAX_PAGE_ITEMS = 1000;

    /** The first page assumes items of this size. Otherwise many ranges that start at once could overfill the queue. */
    private static final int LARGEST_ITEM_BYTES = 2 << 20;

    /** The response header that names the container that answered. */
    private static final String OWNER_RID = "x-ms-content-path";

    /** How long an empty page that names no container is trusted. An account allows few reads of metadata. */
    private static final Duration OWNER_TRUSTED = Duration.ofMinutes(5);

    /** {@code <range>:<version>#<lsn>} and then the LSNs of regions, or the older {@code <range>:<lsn>}. */
    private static final Pattern SESSION_TOKEN = Pattern.compile("[^:,]+:(?:-?\\d+#)?(\\d{1,18})(?:#[^,]*)?");

    private final Table table;
    private final CosmosAsyncContainer container;
    private final RequestUnitMeter meter;
    private final RawPages pages;
    private final BlockingCalls calls;

    // Recent pages determine the size of the next. Any recent value will do, so threads may overwrite each other.
    private final PageSize pageSize = new PageSize(1, MAX_PAGE_ITEMS);
    private volatile double unitsPerItem = 2;
    private volatile double unitsPerPage = 2;

    /** A direct client parses pages itself and can refuse one, so the read after a failure goes through the gateway. */
    private volatile boolean failed;

    private volatile long ownerCheckedNanos = System.nanoTime() - OWNER_TRUSTED.toNanos();

    ContainerClient(
            Table table, CosmosAsyncContainer container, RequestUnitMeter meter, RawPages pages, BlockingCalls calls) {
        this.table = table;
        this.container = container;
        this.meter = meter;
        this.pages = pages;
        this.calls = calls;
        pageSize.note(1, LARGEST_ITEM_BYTES);
    }

    public Table table() {
        return table;
    }

    /** The container that has this name now, if any. */
    public Optional<ContainerMetadata> find() {
        try {
            return Optional.of(
                    ContainerMetadata.of(calls.await(container.read()).getProperties()));
        } catch (CosmosException e) {
            if (CosmosErrors.isMissing(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Like {@link #find()}, but empty too if the container was re-created, and so has another resource id (rid). */
    public Optional<ContainerMetadata> find(String rid) {
        Optional<ContainerMetadata> found =
                find().filter(container -> container.rid().equals(rid));
        if (found.isPresent()) {
            ownerCheckedNanos = System.nanoTime();
        }
        return found;
    }

    /** The container's physical partitions, in the order of their ranges. */
    public List<PhysicalPartition> partitions(String rid) {
        List<PartitionKeyRange> ranges = calls.await(CosmosBridgeInternal.getContextClient(container)
                        .getPartitionKeyRangeCache()
                        .tryGetOverlappingRangesAsync(null, rid, PartitionKeyInternalHelper.FullRange, true, null))
                .v;
        if (ranges == null) {
            throw CosmosErrors.dropped(table);
        }
        return ranges.stream()
                .map(range -> new PhysicalPartition(
                        range.getId(),
                        new HashRange(range.getMinInclusive(), range.getMaxExclusive()),
                        Objects.requireNonNullElse(range.getParents(), List.of())))
                .toList();
    }

    /** Called for a container that was restored. */
    public void forgetPartitions(String rid) {
        RoutingMaps.forget(container, rid);
    }

    /** The LSN that all of a range has reached on the replicas that answer. */
    public long presentLsn(String rid, FeedMode feed, HashRange range) {
        return currentPositions(rid, feed, range).stream()
                .mapToLong(part -> part.cursor().lsn())
                .min()
                .orElseThrow();
    }

    /** The present LSN of each physical partition that holds a part of the range. */
    public List<Segment> currentPositions(String rid, FeedMode feed, HashRange range) {
        FeedPage page = now(rid, feed, range);
        if (page instanceof FeedPage.ItemPage items) {
            return List.of(Segment.after(range, items.end()));
        }
        if (page instanceof FeedPage.PartitionSplit divided) {
            return divided.parts().stream()
                    .flatMap(part -> currentPositions(rid, feed, part).stream())
                    .toList();
        }
        throw CosmosErrors.dropped(table);
    }

    /** The position from which only later writes are read. */
    public CosmosPosition presentPosition(ContainerMetadata found, FeedMode feed, HashRange range) {
        List<Segment> present = currentPositions(found.rid(), feed, range);
        long now = found.presentSecond();
        return new CosmosPosition(
                found.rid(),
                feed,
                0,
                present.stream().map(part -> part.at(part.cursor(), now)).toList());
    }

    /** The position before all writes since this epoch millisecond. Only a new outbox asks the all-versions feed for it. */
    public CosmosPosition firstPosition(ContainerMetadata found, FeedMode feed, HashRange range, long since) {
        List<Segment> unread = currentPositions(found.rid(), feed, range).stream()
                .map(part -> Segment.after(part.range(), 0))
                .toList();
        CosmosPosition first = new CosmosPosition(found.rid(), feed, since, unread);
        try {
            // Once the position is stored, no setting could get past a refusal.
            if (feed == FeedMode.ALL_VERSIONS) {
                unread.forEach(segment -> read(first, segment, ItemProjection.SYSTEM, 1, Integer.MAX_VALUE));
            }
            return first;
        } catch (SourceException e) {
            throw e.kind() == SourceException.Kind.POSITION_LOST ? CosmosErrors.firstEventsGone(table) : e;
        }
    }

    /** Throws if the account or the credentials don't allow this feed. */
    public void tryFeed(String rid, FeedMode feed, HashRange range) {
        now(rid, feed, range);
    }

    /** What follows a segment's cursor. The limits are hints: a transaction is never cut. */
    public FeedPage read(
            CosmosPosition position, Segment segment, ItemProjection projection, int maxItems, int maxBytes) {
        double affordable = Math.min(pageSize.fitting(maxBytes), meter.unitsPerRequest() / unitsPerItem);
        int items = (int) Math.max(1, Math.min(maxItems, affordable));
        try {
            FeedPage page = fetch(
                    position.rid(), position.feed(), ContinuationToken.resuming(position, segment), projection, items);
            // A page is asked for by count, so items that are larger than the last ones can fill the service's 4 MB.
            return page instanceof FeedPage.ItemPage read ? read.cutAt(2L * maxBytes) : page;
        } catch (CosmosException e) {
            if (position.feed() == FeedMode.LATEST || !CosmosErrors.isRefusal(e)) {
                throw e;
            }
            // One status says both that the account lacks this feed and that the position is too old for it.
            tryFeed(position.rid(), position.feed(), segment.range());
            throw CosmosErrors.pastRetention(table, segment, e);
        }
    }

    private FeedPage now(String rid, FeedMode feed, HashRange range) {
        try {
            return fetch(rid, feed, ContinuationToken.now(rid, feed, range), ItemProjection.SYSTEM, 1);
        } catch (CosmosException e) {
            throw feed == FeedMode.ALL_VERSIONS && CosmosErrors.isRefusal(e) ? CosmosErrors.noAllVersions(table, e) : e;
        }
    }

    /**
     * The SDK ignores a token's rid. Given a re-created container it reads on at the old LSN, or retries without end
     * if the ranges differ. So a page counts only if it is known to come from the token's container.
     */
    private FeedPage fetch(String rid, FeedMode feed, String token, ItemProjection projection, int maxItems) {
        CosmosChangeFeedRequestOptions options = CosmosChangeFeedRequestOptions.createForProcessingFromContinuation(
                        token)
                .setMaxItemCount(maxItems);
        pages.install(options, failed);
        FeedResponse<JsonNode> response;
        try {
            response = meter.send(
                    unitsPerPage,
                    () -> calls.await(
                            container
                                    .queryChangeFeed(options, JsonNode.class)
                                    .byPage()
                                    .next(),
                            () -> requirePresent(rid)));
            failed = false;
        } catch (ContainerGone e) {
            return new FeedPage.Dropped();
        } catch (CosmosException e) {
            failed = true;
            // The SDK follows splits and merges by itself, so this partition may have gone in a restore.
            if (e.getStatusCode() == 410) {
                forgetPartitions(rid);
            }
            if ((CosmosErrors.isMissing(e) || CosmosErrors.isRefusal(e))
                    && find(rid).isEmpty()) {
                return new FeedPage.Dropped();
            }
            throw feed == FeedMode.ALL_VERSIONS && e.getStatusCode() == 500
                    ? CosmosErrors.allVersionsFailed(table, e)
                    : e;
        }
        FeedBody body = BridgeInternal.noChanges(response)
                ? FeedBody.EMPTY
                : FeedBody.parse(RawPages.body(response), feed, projection);
        FeedPage page = page(response, body.items());
        String owner = response.getResponseHeaders().getOrDefault(OWNER_RID, body.rid());
        boolean trusted = owner == null
                && page instanceof FeedPage.ItemPage items
                && items.items().isEmpty()
                && System.nanoTime() - ownerCheckedNanos < OWNER_TRUSTED.toNanos();
        return trusted || rid.equals(owner) || find(rid).isPresent() ? page : new FeedPage.Dropped();
    }

    private void requirePresent(String rid) {
        if (find(rid).isEmpty()) {
            throw new ContainerGone();
        }
    }

    private FeedPage page(FeedResponse<JsonNode> response, List<FeedItem> items) {
        ContinuationToken next = ContinuationToken.parse(response.getContinuationToken());
        if (next.ranges().size() > 1) {
            return new FeedPage.PartitionSplit(next.ranges().stream()
                    .sorted(Comparator.comparing(HashRange::min))
                    .toList());
        }
        long end = next.segments().get(0).cursor().lsn();
        long newest = newest(response.getSessionToken());
        boolean caughtUp = BridgeInternal.noChanges(response)
                || (items.isEmpty() && newest != FeedPage.ItemPage.UNKNOWN && end >= newest);
        FeedPage.ItemPage page = new FeedPage.ItemPage(items, end, newest, caughtUp);
        unitsPerPage = response.getRequestCharge();
        if (!items.isEmpty()) {
            pageSize.note(items.size(), page.bytes());
            unitsPerItem = Math.max(0.001, response.getRequestCharge() / items.size());
        }
        return page;
    }

    /** Ends the wait for a request that the SDK would retry without end. */
    private static final class ContainerGone extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    private static long newest(@Nullable String sessionToken) {
        Matcher parts = SESSION_TOKEN.matcher(String.valueOf(sessionToken));
        return parts.matches() ? Long.parseLong(parts.group(1)) : FeedPage.ItemPage.UNKNOWN;
    }
}
