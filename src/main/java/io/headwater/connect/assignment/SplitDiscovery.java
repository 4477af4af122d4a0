package io.headwater.connect.assignment;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ReconcileConfig;
import io.headwater.model.SourceException;
import io.headwater.offset.StoredOffsets;
import io.headwater.record.config.RecordConfig;
import io.headwater.replay.KafkaTopicClient;
import io.headwater.runtime.reconcile.DroppedTableFinder;
import io.headwater.runtime.schedule.Retry;
import io.headwater.runtime.schedule.TaskThreads;
import io.headwater.runtime.schedule.Waits;
import io.headwater.spi.Database;
import io.headwater.spi.DatabaseType;
import io.headwater.spi.Meters;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.source.SourceConnectorContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the connector's list of splits current, on a thread of its own, and has them reassigned when it changes. */
public final class SplitDiscovery {
    private static final Logger LOG = LoggerFactory.getLogger(SplitDiscovery.class);

    /** A connector that has no list by then starts one task with no splits, whose metrics show the outage. */
    private static final long FIRST_DISCOVERY_SECONDS = 20;

    private final DatabaseType type;
    private final HeadwaterConfig settings;
    private final SourceConnectorContext context;
    private final StoredOffsets offsets;
    private final Retry retry;
    private final Thread thread;
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();
    private volatile KnownSplits known = KnownSplits.none(System.currentTimeMillis());

    /** Zero until the worker has asked for tasks. */
    private int maxTasks;

    /** What the worker was last given or asked to fetch. A needless request can fail a task that is just starting. */
    private List<TaskAssignment> assigned = List.of();

    private SplitDiscovery(DatabaseType type, HeadwaterConfig settings, SourceConnectorContext context) {
        this.type = type;
        this.settings = settings;
        this.context = context;
        this.offsets = new StoredOffsets(context.offsetStorageReader());
        this.retry = new Retry(settings.connectorName(), type, settings.retryTimeout());
        this.thread =
                TaskThreads.daemons(settings.connectorName() + "-discovery").newThread(this::run);
    }

    /** Throws what the first listing throws, if that happens in time. */
    public static SplitDiscovery start(DatabaseType type, HeadwaterConfig settings, SourceConnectorContext context) {
        SplitDiscovery discovery = new SplitDiscovery(type, settings, context);
        discovery.thread.start();
        try {
            if (!discovery
                    .started
                    .completeOnTimeout(false, FIRST_DISCOVERY_SECONDS, TimeUnit.SECONDS)
                    .join()) {
                LOG.warn("{}: no splits are assigned until the database answers", settings.connectorName());
            }
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
        return discovery;
    }

    public synchronized List<Map<String, String>> taskConfigs(int maxTasks) {
        this.maxTasks = maxTasks;
        assigned = assignments(known);
        return assigned.stream()
                .map(assignment -> assignment.addTo(settings.originalsStrings()))
                .toList();
    }

    public void stop() {
        retry.end();
        thread.interrupt();
        Waits.join(thread, 3000);
    }

    private void run() {
        try (Database database = retry.call(() -> type.connect(settings, Meters.NONE))) {
            DroppedTableFinder finder = new DroppedTableFinder(
                    settings, database, () -> KafkaTopicClient.of(new ReconcileConfig(settings)));
            while (true) {
                KnownSplits former = known;
                KnownSplits found = retry.call(() -> former.next(database, offsets, finder));
                known = found;
                started.complete(true);
                if (assignmentChanges()) {
                    context.requestTaskReconfiguration();
                }
                if (found.knownSplitIds() == null) {
                    return;
                }
                Thread.sleep(settings.discoveryInterval().toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException e) {
            fail(e);
        } catch (Error e) {
            // A thread that only died would leave the connector running, and blind to new tables.
            fail(SourceException.unexpected(e));
        }
    }

    private void fail(RuntimeException cause) {
        if (!started.completeExceptionally(cause)) {
            context.raiseError(cause);
        }
    }

    private synchronized boolean assignmentChanges() {
        if (maxTasks == 0) {
            return false;
        }
        List<TaskAssignment> former = assigned;
        assigned = assignments(known);
        return !assigned.equals(former);
    }

    private List<TaskAssignment> assignments(KnownSplits work) {
        return TaskAssignment.assign(work, maxTasks, new RecordConfig(settings));
    }
}
