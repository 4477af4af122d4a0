package io.headwater.cosmos.client;

import com.azure.cosmos.CosmosAsyncClient;
import com.azure.cosmos.CosmosBridgeInternal;
import com.azure.cosmos.implementation.GlobalEndpointManager;
import io.headwater.model.SourceException;
import io.headwater.runtime.schedule.Waits;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;

/** Waits for an SDK call until it answers, is interrupted or times out. The request is cancelled in every case. */
public final class BlockingCalls {
    /** The longest that the SDK goes on retrying a throttled request by itself. */
    static final Duration THROTTLE_LIMIT = Duration.ofSeconds(10);

    private static final Duration SLOW = Duration.ofSeconds(1);
    static final Duration LIMIT = Duration.ofSeconds(30);

    static {
        // A cancelled request can still fail. Reactor would log that as an error, with the request's diagnostics.
        Hooks.onErrorDropped(afterCancel -> {});
    }

    private final GlobalEndpointManager regions;
    private final Duration limit;

    BlockingCalls(CosmosAsyncClient client, Duration limit) {
        this.limit = limit;
        regions = CosmosBridgeInternal.getAsyncDocumentClient(client).getGlobalEndpointManager();
    }

    <T> T await(Mono<T> request) {
        return await(request, () -> {});
    }

    /** Runs {@code whenSlow} once if the answer takes more than a moment. */
    <T> T await(Mono<T> request, Runnable whenSlow) {
        URI region = regions.getReadEndpoints().get(0).getGatewayRegionalEndpoint();
        long deadline = System.nanoTime() + limit.toNanos();
        CompletableFuture<T> answer = request.toFuture();
        try {
            try {
                return answer.get(SLOW.toMillis(), TimeUnit.MILLISECONDS);
            } catch (TimeoutException slow) {
                whenSlow.run();
                return answer.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            }
        } catch (TimeoutException e) {
            // The SDK would try another region only after three minutes. It comes back to this one after about five.
            regions.markEndpointUnavailableForRead(region);
            throw SourceException.outage(
                    "Cosmos DB did not answer within " + limit.toSeconds() + " s at " + region.getHost() + ".");
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e.getCause());
        } catch (InterruptedException e) {
            throw Waits.interrupted();
        } finally {
            answer.cancel(true);
        }
    }
}
