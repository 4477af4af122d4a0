package io.headwater.cosmos.client;

import com.azure.cosmos.BridgeInternal;
import com.azure.cosmos.CosmosAsyncContainer;
import com.azure.cosmos.CosmosException;
import com.azure.cosmos.models.CosmosChangeFeedRequestOptions;
import com.azure.cosmos.models.FeedResponse;
import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.cosmos.item.FeedBody;
import io.headwater.cosmos.item.FeedItem;
import io.headwater.cosmos.item.Projection;
import io.headwater.cosmos.position.Bookmark;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.cosmos.position.HashRange;
import io.headwater.cosmos.position.Segment;
import io.headwater.cosmos.position.Token;
import io.headwater.engine.source.SourceException;
import io.headwater.engine.source.Table;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Reads one container's feeds, a page of one range at a time. */
public final class ContainerClient {
    /** The collector copies every page that is still in hand. */
    private static final int MAX_PAGE_ITEMS = 1000;

    /** A first page is sized for such items, or many ranges that start at once could outgrow the queue. */
    private static final int LARGEST_ITEM_BYTES = 2 << 20;

    /** The response header that names the container that answered. */
    private static final String OWNER_RID = "x-ms-content-path";

    private final Table table;
    private final CosmosAsyncContainer container;
    private final Spending spending;
    private final RawPages pages;

    // What the last pages were like sizes the next. Any recent value will do, so threads may overwrite each other.
    private volatile int bytesPerItem = LARGEST_ITEM_BYTES;
    private volatile double unitsPerItem = 2;
    private volatile double unitsPerPage = 2;

    /** A direct client parses pages itself and can refuse one, so the read after a failure goes through the gateway. */
    private volatile boolean failed;

    ContainerClient(Table table, CosmosAsyncContainer container, Spending spending, RawPages pages) {
        this.table = table;
        this.container = container;
        this.spending = spending;
        this.pages = pages;
    }

    public Table table() {
        return table;
    }

    /** The container that has this name now, if any. */
    public Optional<Description> find() {
        try {
            return Optional.of(Description.of(Calls.await(container.read()).getProperties()));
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
        return found;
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
                    () -> Calls.await(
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
            throw e;
        }
        boolean known = rid.equals(response.getResponseHeaders().get(OWNER_RID));
        return known || find(rid).isPresent() ? page(response, feed, projection) : new Page.Dropped();
    }

    private Page page(FeedResponse<JsonNode> response, FeedMode feed, Projection projection) {
        Token next = Token.parse(response.getContinuationToken());
        if (next.ranges().size() > 1) {
            return new Page.Divided(next.ranges().stream()
                    .sorted(Comparator.comparing(HashRange::min))
                    .toList());
        }
        boolean notModified = BridgeInternal.noChanges(response);
        FeedBody body = notModified ? FeedBody.EMPTY : FeedBody.parse(RawPages.body(response), feed, projection);
        List<FeedItem> items = body.items();
        long end = next.segments().get(0).cursor().lsn();
        long newest = newest(response.getSessionToken());
        Page.Items page = new Page.Items(items, end, newest, notModified || (items.isEmpty() && end >= newest));
        unitsPerPage = response.getRequestCharge();
        if (!items.isEmpty()) {
            bytesPerItem = (int) Math.max(1, page.bytes() / items.size());
            unitsPerItem = Math.max(0.001, response.getRequestCharge() / items.size());
        }
        return page;
    }

    /** A session token is {@code <range>:<version>#<lsn>}, and then the LSNs of regions. */
    private static long newest(String sessionToken) {
        String[] parts = String.valueOf(sessionToken).split("#", -1);
        return parts.length < 2 ? Long.MAX_VALUE : Long.parseLong(parts[1]);
    }
}
