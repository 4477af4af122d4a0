package io.headwater.cosmos.check;

import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.CosmosDatabase;
import com.azure.cosmos.models.CosmosContainerProperties;
import com.azure.cosmos.models.PartitionKeyDefinition;
import com.azure.cosmos.models.PartitionKeyDefinitionVersion;
import com.azure.cosmos.models.PartitionKind;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.cosmos.client.ContainerClient;
import io.headwater.cosmos.client.ContainerMetadata;
import io.headwater.cosmos.client.CosmosConnection;
import io.headwater.cosmos.client.FeedPage;
import io.headwater.cosmos.config.DeleteMarks;
import io.headwater.cosmos.position.CosmosPosition;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.cosmos.position.HashRange;
import io.headwater.cosmos.position.Segment;
import io.headwater.cosmos.stream.CosmosEventReader;
import io.headwater.cosmos.value.FeedItem;
import io.headwater.cosmos.value.PartitionKey;
import io.headwater.model.Identity;
import io.headwater.model.Operation;
import io.headwater.model.SourceException;
import io.headwater.runtime.schedule.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A new container of one physical partition. */
record ScratchContainer(CosmosContainer writer, ContainerClient reader, ContainerMetadata metadata) {
    /** How long the replica that is read may lack a write. */
    private static final Duration PATIENCE = Duration.ofSeconds(15);

    private static final Duration BETWEEN_READS = Duration.ofMillis(200);

    static ScratchContainer create(
            CosmosDatabase database,
            CosmosConnection reader,
            String name,
            PartitionKeyDefinitionVersion hash,
            String... paths) {
        PartitionKeyDefinition key = new PartitionKeyDefinition()
                .setPaths(List.of(paths))
                .setKind(paths.length > 1 ? PartitionKind.MULTI_HASH : PartitionKind.HASH)
                .setVersion(hash);
        database.createContainer(new CosmosContainerProperties(name, key));
        ContainerClient client = reader.container(name);
        return new ScratchContainer(
                database.getContainer(name),
                client,
                client.find()
                        .orElseThrow(() -> SourceException.outage("A container that was just created is not found.")));
    }

    /** Its partition key is {@code /k}, or {@code /k} and {@code /nested/k}. */
    static ObjectNode item(String id, String key) {
        ObjectNode item = JsonNodeFactory.instance.objectNode().put("id", id).put("k", key);
        item.putObject("nested").put("k", "second " + key);
        return item;
    }

    /** Writes so many items one by one, and returns them as the latest-version feed gives them. */
    List<FeedItem> write(int count) {
        IntStream.range(0, count).forEach(i -> writer.createItem(item("item" + i, "key" + i)));
        List<FeedItem> items = read(FeedMode.LATEST, HashRange.ALL, 0, count);
        if (items.size() != count) {
            throw SourceException.outage(
                    "The feed gave " + items.size() + " items for " + count + " that were written.");
        }
        return items;
    }

    List<Identity> identities(List<FeedItem> items) {
        return items.stream()
                .map(item -> events().latest(item, Operation.READ).change().identity())
                .toList();
    }

    CosmosEventReader events() {
        return new CosmosEventReader(
                reader.table(), PartitionKey.of(metadata.keyPaths()), DeleteMarks.parse(""), false, false);
    }

    long presentLsn(FeedMode feed) {
        return reader.presentLsn(metadata.rid(), feed, HashRange.ALL);
    }

    FeedPage page(FeedMode feed, HashRange range, long afterLsn, int maxItems) {
        Segment segment = Segment.after(range, afterLsn);
        CosmosPosition position = new CosmosPosition(metadata.rid(), feed, 0, List.of(segment));
        return reader.read(position, segment, events().projection(), maxItems, Integer.MAX_VALUE);
    }

    FeedPage.ItemPage itemPage(FeedMode feed, HashRange range, long afterLsn, int maxItems) {
        if (page(feed, range, afterLsn, maxItems) instanceof FeedPage.ItemPage page) {
            return page;
        }
        throw SourceException.outage("The scratch container was split or dropped. Run the command again.");
    }

    /** All that follows an LSN. Waits a while for at least so many items. */
    List<FeedItem> read(FeedMode feed, HashRange range, long afterLsn, int expected) {
        List<FeedItem> items = new ArrayList<>();
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (long lsn = afterLsn; System.nanoTime() - deadline < 0; ) {
            FeedPage.ItemPage page = itemPage(feed, range, lsn, 100);
            items.addAll(page.items());
            lsn = Math.max(lsn, page.end());
            if (page.caughtUp() && items.size() >= expected) {
                break;
            }
            if (page.items().isEmpty()) {
                Waits.sleep(BETWEEN_READS);
            }
        }
        return items;
    }
}
