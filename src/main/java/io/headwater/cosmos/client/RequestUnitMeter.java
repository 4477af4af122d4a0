package io.headwater.cosmos.client;

import com.azure.cosmos.CosmosDiagnostics;
import com.azure.cosmos.CosmosDiagnosticsContext;
import com.azure.cosmos.CosmosException;
import com.azure.cosmos.models.FeedResponse;
import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.runtime.schedule.Waits;
import io.headwater.spi.Meters;
import java.time.Duration;
import java.util.function.DoubleConsumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes each feed request wait for its turn in the budget, and counts what it cost and how often it was throttled. */
final class RequestUnitMeter {
    private static final int TOO_MANY_REQUESTS = 429;
    private static final Pattern THROTTLED_ATTEMPT = Pattern.compile("\"statusCode\":429");

    private final RequestUnitLimiter limiter;
    private final DoubleConsumer units;
    private final DoubleConsumer throttled;

    RequestUnitMeter(RequestUnitLimiter limiter, Meters meters) {
        this.limiter = limiter;
        this.units = meters.counter("request-units-total", "Request units spent on reading change feeds.");
        this.throttled = meters.counter("throttled-requests-total", "Requests that Cosmos DB answered with 429.");
    }

    double unitsPerRequest() {
        return limiter.unitsPerRequest();
    }

    FeedResponse<JsonNode> send(double estimate, Supplier<FeedResponse<JsonNode>> request) {
        Waits.sleep(limiter.book(estimate));
        double charge = 0;
        try {
            FeedResponse<JsonNode> page = request.get();
            charge = page.getRequestCharge();
            countThrottles(page.getCosmosDiagnostics());
            return page;
        } catch (CosmosException e) {
            charge = e.getRequestCharge();
            countThrottles(e.getDiagnostics());
            if (e.getStatusCode() == TOO_MANY_REQUESTS) {
                // The SDK has stopped retrying, but the service's retry-after time still applies.
                Waits.sleep(retryAfter(e));
            }
            throw e;
        } finally {
            units.accept(charge);
            limiter.settle(estimate, charge);
        }
    }

    /** From the header itself, since the SDK's accessor cuts it to five seconds. */
    private static Duration retryAfter(CosmosException throttled) {
        return Duration.ofMillis(
                (long) Double.parseDouble(throttled.getResponseHeaders().getOrDefault("x-ms-retry-after-ms", "0")));
    }

    /** The SDK retries most throttled requests by itself, and they show only in its diagnostics. */
    private void countThrottles(@Nullable CosmosDiagnostics diagnostics) {
        CosmosDiagnosticsContext context = diagnostics == null ? null : diagnostics.getDiagnosticsContext();
        if (context != null && (context.isFailure() || context.getRetryCount() > 0)) {

            throttled.accept((double)
                    THROTTLED_ATTEMPT.matcher(context.toJson()).results().count());
        }
    }
}
