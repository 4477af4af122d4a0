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
import io.headwater.cosmos.item.FeedBody;
import io.headwater.cosmos.item.FeedItem;
import io.headwater.cosmos.item.Projection;
import io.headwater.cosmos.position.Bookmark;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.cosmos.position.HashRange;
import io.headwater.cosmos.position.PhysicalPartition;
import io.headwater.cosmos.position.Segment;
import io.headwater.cosmos.position.Token;
import io.headwater.engine.source.SourceException;
import io.headwater.engine.source.Table;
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
    /** The collector copies every page that is still in hand. */
    private static final int MAX_PAGE_ITEMS = 1000;

    /** A first page is sized for such items, or many ranges that start at once could outgrow the queue. */
    private static final int LARGEST_ITEM_BYTES = 2 << 20;

    /** The response header that names the container that answered. */
    private static final String OWNER_RID = "x-ms-content-path";

    /** How long an empty page that names no container is trusted. An account allows few reads of metadata. */
    private static final Duration OWNER_TRUSTED = Duration.ofMinutes(5);

    /** {@code <range>:<version>#<lsn>} and then the LSNs of regions, or the older {@code <range>:<lsn>}. */
    private static final Pattern SESSION_TOKEN = Pattern.compile("[^:,]+:(?:-?\\d+#)?(\\d{1,18})(?:#[^,]*)?");

    private final Table table;
    private final CosmosAsyncContainer container;
    private final Spending spending;
    private final RawPages pages;
    private final Calls calls;

    // What the last pages were like sizes the next. Any recent value will do, so threads may overwrite each other.
    private volatile int bytesPerItem = LARGEST_ITEM_BYTES;
    private volatile double unitsPerItem = 2;
    private volatile double unitsPerPage = 2;

    /** A direct client parses pages itself and can refuse one, so the read after a failure goes through the gateway. */
    private volatile boolean failed;

    private volatile long ownerCheckedNanos = System.nanoTime() - OWNER_TRUSTED.toNanos();

    ContainerClient(Table table, CosmosAsyncContainer container, Spending spending, RawPages pages, Calls calls) {
        this.table = table;
        this.container = container;
        this.spending = spending;
        this.pages = pages;
        this.calls = calls;
    }

    public Table table() {
        return table;
    }

    /** The container that has this name now, if any. */
    public Optional<Description> find() {
        try {
            return Optional.of(Description.of(calls.await(container.read()).getProperties()));
        } catch (CosmosException e) {
            if (Errors.isMissing(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    public Description describe() {
        return find().orElseThrow(() -> Errors.dropped(table));
    }

    /** As {@link #find()}, where a position belongs to the container with this rid: another one stops the task. */
    public Optional<Description> find(String rid) {
        Optional<Description> found = find();
        if (found.isPresent() && !found.get().rid().equals(rid)) {
            throw SourceException.positionLost("Container " + table + " was dropped and re-created: its resource id is "
                    + found.get().rid() + ", and the stored position belongs to " + rid + ".");
        }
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
            throw Errors.dropped(table);
        }
        return ranges.stream()
                .map(range -> new PhysicalPartition(
                        range.getId(),
                        new HashRange(range.getMinInclusive(), range.getMaxExclusive()),
                        Objects.requireNonNullElse(range.getParents(), List.of())))
                .toList();
    }

    /** The LSN that all of a range has reached on the replicas that answer. */
    public long presentLsn(String rid, FeedMode feed, HashRange range) {
        return pin(rid, feed, range).stream()
                .mapToLong(part -> part.cursor().lsn())
                .min()
                .orElseThrow();
    }

    /** The present LSN of each physical partition that holds a part of the range. */
    public List<Segment> pin(String rid, FeedMode feed, HashRange range) {
        Page page = now(rid, feed, range);
        if (page instanceof Page.Items items) {
            return List.of(Segment.after(range, items.end()));
        }
        if (page instanceof Page.Divided divided) {
            return divided.parts().stream()
                    .flatMap(part -> pin(rid, feed, part).stream())
                    .toList();
        }
        throw Errors.dropped(table);
    }

    /** Throws if the account or the credentials don't allow this feed. */
    public void tryFeed(String rid, FeedMode feed, HashRange range) {
        now(rid, feed, range);
    }

    /** What follows a segment's cursor. The limits are hints: a transaction is never cut. */
    public Page read(Bookmark bookmark, Segment segment, Projection projection, int maxItems, int maxBytes) {
        double affordable = Math.min((double) maxBytes / bytesPerItem, spending.unitsPerRequest() / unitsPerItem);
        int items = (int) Math.max(1, Math.min(Math.min(maxItems, MAX_PAGE_ITEMS), affordable));
        try {
            Page page = fetch(bookmark.rid(), bookmark.feed(), Token.resuming(bookmark, segment), projection, items);
            // A page is asked for by count, so items that are larger than the last ones can fill the service's 4 MB.
            return page instanceof Page.Items read ? read.cutAt(2L * maxBytes) : page;
        } catch (CosmosException e) {
            if (bookmark.feed() == FeedMode.LATEST || !Errors.isRefusal(e)) {
                throw e;
            }
            // One status says both that the account lacks this feed and that the position is too old for it.
            tryFeed(bookmark.rid(), bookmark.feed(), segment.range());
            throw Errors.pastRetention(table, segment, e);
        }
    }

    private Page now(String rid, FeedMode feed, HashRange range) {
        try {
            return fetch(rid, feed, Token.now(rid, feed, range), Projection.SYSTEM, 1);
        } catch (CosmosException e) {
            throw feed == FeedMode.ALL_VERSIONS && Errors.isRefusal(e) ? Errors.noAllVersions(table, e) : e;
        }
    }

    /**
     * The SDK ignores a token's rid. Given a re-created container it reads on at the old LSN, or retries without end
     * if the ranges differ. So a page counts only if it is known to come from the token's container.
     */
    private Page fetch(String rid, FeedMode feed, String token, Projection projection, int maxItems) {
        CosmosChangeFeedRequestOptions options = CosmosChangeFeedRequestOptions.createForProcessingFromContinuation(
                        token)
                .setMaxItemCount(maxItems);
        pages.install(options, failed);
        FeedResponse<JsonNode> response;
        try {
            response = spending.on(
                    unitsPerPage,
                    () -> calls.await(
                            container
                                    .queryChangeFeed(options, JsonNode.class)
                                    .byPage()
                                    .next(),
                            () -> find(rid)));
            failed = false;
        } catch (CosmosException e) {
            failed = true;
            if ((Errors.isMissing(e) || Errors.isRefusal(e)) && find(rid).isEmpty()) {
                return new Page.Dropped();
            }
            throw feed == FeedMode.ALL_VERSIONS && e.getStatusCode() == 500 ? Errors.allVersionsFailed(table, e) : e;
        }
        FeedBody body = BridgeInternal.noChanges(response)
                ? FeedBody.EMPTY
                : FeedBody.parse(RawPages.body(response), feed, projection);
        Page page = page(response, body.items());
        String owner = response.getResponseHeaders().getOrDefault(OWNER_RID, body.rid());
        boolean trusted = owner == null
                && page instanceof Page.Items items
                && items.items().isEmpty()
                && System.nanoTime() - ownerCheckedNanos < OWNER_TRUSTED.toNanos();
        return trusted || rid.equals(owner) || find(rid).isPresent() ? page : new Page.Dropped();
    }

    private Page page(FeedResponse<JsonNode> response, List<FeedItem> items) {
        Token next = Token.parse(response.getContinuationToken());
        if (next.ranges().size() > 1) {
            return new Page.Divided(next.ranges().stream()
                    .sorted(Comparator.comparing(HashRange::min))
                    .toList());
        }
        long end = next.segments().get(0).cursor().lsn();
        long newest = newest(response.getSessionToken());
        boolean caughtUp = BridgeInternal.noChanges(response)
                || (items.isEmpty() && newest != Page.Items.UNKNOWN && end >= newest);
        Page.Items page = new Page.Items(items, end, newest, caughtUp);
        unitsPerPage = response.getRequestCharge();
        if (!items.isEmpty()) {
            bytesPerItem = (int) Math.max(1, page.bytes() / items.size());
            unitsPerItem = Math.max(0.001, response.getRequestCharge() / items.size());
        }
        return page;
    }

    private static long newest(@Nullable String sessionToken) {
        Matcher parts = SESSION_TOKEN.matcher(String.valueOf(sessionToken));
        return parts.matches() ? Long.parseLong(parts.group(1)) : Page.Items.UNKNOWN;
    }
}
