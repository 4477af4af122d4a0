package io.headwater.engine;

import io.headwater.engine.config.RecordSettings;
import io.headwater.engine.config.Settings;
import io.headwater.engine.offset.SplitOffset;
import io.headwater.engine.offset.StoredOffsets;
import io.headwater.engine.read.Assigned;
import io.headwater.engine.read.Retry;
import io.headwater.engine.read.Threads;
import io.headwater.engine.source.Database;
import io.headwater.engine.source.DatabaseType;
import io.headwater.engine.source.Meters;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.source.SourceConnectorContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the connector's list of splits current, on a thread of its own, and has tasks dealt anew when it changes. */
final class Discovery {
    private static final Logger LOG = LoggerFactory.getLogger(Discovery.class);

    /** A connector that has no list by then starts one task with no splits, whose metrics show the outage. */
    private static final long FIRST_LISTING_SECONDS = 20;

    private record Listing(List<Assigned> splits, long beganMillis) {}

    private final DatabaseType type;
    private final Settings settings;
    private final SourceConnectorContext context;
    private final StoredOffsets offsets;
    private final Retry retry;
    private final Thread thread;
    private final long startedMillis = System.currentTimeMillis();
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();
    private volatile @Nullable Listing listing;
    private volatile boolean dealt;

    private Discovery(DatabaseType type, Settings settings, SourceConnectorContext context) {
        this.type = type;
        this.settings = settings;
        this.context = context;
        this.offsets = new StoredOffsets(context.offsetStorageReader());
        this.retry = new Retry(settings.connectorName(), type, settings.retryTimeout());
        this.thread = Threads.daemons(settings.connectorName() + "-discovery").newThread(this::run);
    }

    /** Throws what the first listing throws, if that happens in time. */
    static Discovery start(DatabaseType type, Settings settings, SourceConnectorContext context) {
        Discovery discovery = new Discovery(type, settings, context);
        discovery.thread.start();
        try {
            if (!discovery
                    .started
                    .completeOnTimeout(false, FIRST_LISTING_SECONDS, TimeUnit.SECONDS)
                    .join()) {
                LOG.warn("{}: no work is dealt until the database answers", settings.connectorName());
            }
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
        return discovery;
    }

    List<Map<String, String>> taskConfigs(int maxTasks) {
        dealt = true;
        Listing known = Objects.requireNonNullElse(listing, new Listing(List.of(), startedMillis));
        RecordSettings records = new RecordSettings(settings);
        return TaskShare.deal(known.splits(), known.beganMillis(), maxTasks, records).stream()
                .map(share -> share.addTo(settings.originalsStrings()))
                .toList();
    }

    void stop() {
        retry.end();
        thread.interrupt();
        try {
            thread.join(3000);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        try (Database database = retry.call(() -> type.connect(settings, Meters.NONE))) {
            while (true) {
                Listing found = retry.call(() -> list(database));
                Listing former = listing;
                listing = found;
                started.complete(true);
                if (dealt && (former == null || !former.splits().equals(found.splits()))) {
                    context.requestTaskReconfiguration();
                }
                if (!found.splits().isEmpty() && found.splits().stream().allMatch(split -> split.table() == null)) {
                    return;
                }
                Thread.sleep(settings.discoveryInterval().toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException e) {
            if (!started.completeExceptionally(e)) {
                context.raiseError(e);
            }
        }
    }

    /** The splits that have not been divided. Offsets cannot be listed, so they are found from the roots down. */
    private Listing list(Database database) {
        List<Assigned> leaves = new ArrayList<>();
        long began = offsets.earliestBeginning(startedMillis);
        List<Assigned> level = database.splits().stream()
                .map(root -> new Assigned(root.id(), root.table(), null))
                .toList();
        while (!level.isEmpty()) {
            Map<String, SplitOffset> stored =
                    offsets.splits(level.stream().map(Assigned::id).toList());
            List<Assigned> below = new ArrayList<>();
            for (Assigned split : level) {
                SplitOffset offset = stored.get(split.id());
                began = offset == null ? began : Math.min(began, offset.terms().beganMillis());
                if (offset != null && offset.isDivided()) {
                    below.addAll(split.successors(offset));
                } else {
                    leaves.add(split);
                }
            }
            level = below;
        }
        leaves.sort(Comparator.comparing(Assigned::id));
        return new Listing(leaves, began);
    }
}
