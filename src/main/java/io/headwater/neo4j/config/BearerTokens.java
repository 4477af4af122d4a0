package io.headwater.neo4j.config;

import static io.headwater.config.TokenEndpoint.field;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.config.ConfigGroup;
import io.headwater.config.ConfigProblems;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.TokenEndpoint;
import io.headwater.model.SourceException;
import io.headwater.runtime.schedule.TaskThreads;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.LongSupplier;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.jspecify.annotations.Nullable;
import org.neo4j.driver.AuthToken;
import org.neo4j.driver.AuthTokenManager;
import org.neo4j.driver.AuthTokens;
import org.neo4j.driver.exceptions.TokenExpiredException;

/** Bearer tokens that are renewed: from a file that something else keeps fresh, or by OAuth's client credentials grant. */
public final class BearerTokens implements AuthTokenManager {
    public static final String FILE = "neo4j.bearer.token.file";
    public static final String URL = "neo4j.oauth.token.url";
    static final String CLIENT_ID = "neo4j.oauth.client.id";
    static final String CLIENT_SECRET = "neo4j.oauth.client.secret";
    static final String SCOPE = "neo4j.oauth.scope";

    private static final Duration FILE_KEPT = Duration.ofSeconds(5);
    private static final long USUAL_LIFE_SECONDS = 300;
    /** Nothing else is taken from a file, so that a config can't send just any of the worker's files to a server. */
    private static final String JWT = "eyJ[\\w-]++\\.[\\w-]++\\.[\\w-]*+";

    private record FetchedToken(AuthToken token, long renewAtNanos) {}

    private final HeadwaterConfig settings;
    private final LongSupplier nanos;
    private @Nullable CompletableFuture<FetchedToken> latest;

    public BearerTokens(HeadwaterConfig settings, LongSupplier nanos) {
        this.settings = settings;
        this.nanos = nanos;
    }

    static void define(ConfigGroup group) {
        group.text(FILE, "", Importance.LOW, "Bearer token file")
                .doc(
                        "A file on each worker that holds a JSON web token, in place of a password. It is read again as it changes.")
                .text(URL, "", Importance.LOW, "OAuth token URL")
                .doc(
                        "The identity provider's token endpoint. In place of a password, the connector fetches and renews tokens there with its client credentials.")
                .text(CLIENT_ID, "", Importance.LOW, "OAuth client")
                .doc("The client's id at `" + URL + "`.")
                .password(CLIENT_SECRET, "", Importance.LOW, "OAuth client secret")
                .doc("That client's secret.")
                .text(SCOPE, "", Importance.LOW, "OAuth scope")
                .doc("The scope to ask for, if the provider needs one.");
    }

    static void check(HeadwaterConfig settings, ConfigProblems problems) {
        String url = settings.text(URL);
        boolean hasId = !settings.text(CLIENT_ID).isEmpty();
        boolean hasSecret = !settings.secret(CLIENT_SECRET).isEmpty();
        if (url.isEmpty()) {
            problems.addIf(hasId || hasSecret, URL, "An OAuth client needs its provider's token endpoint.");
        } else if (!url.matches(
                "(?i)(https://[a-z0-9.-]+|http://(localhost|127\\.0\\.0\\.1))(:\\d{1,5})?(/[\\w./~:@=&?+-]*)?")) {
            problems.add(URL, "Give an https:// address without credentials. Plain http:// is only for localhost.");
        } else if (!hasId || !hasSecret) {
            problems.add(
                    hasId ? CLIENT_SECRET : CLIENT_ID,
                    URL + " needs both " + CLIENT_ID + " and " + CLIENT_SECRET + ".");
        }
    }

    /** The driver asks whenever it takes a connection, on a thread that must not block, and signs in again if the token is new. */
    @Override
    public synchronized CompletionStage<AuthToken> getToken() {
        if (latest == null
                || latest.isCompletedExceptionally()
                || (latest.isDone() && nanos.getAsLong() - latest.join().renewAtNanos >= 0)) {
            latest = CompletableFuture.supplyAsync(
                    settings.text(URL).isEmpty() ? this::fromFile : this::fromProvider,
                    job -> TaskThreads.daemons("neo4j-token").newThread(job).start());
        }
        return latest.thenApply(FetchedToken::token);
    }

    @Override
    public synchronized boolean handleSecurityException(
            AuthToken token, org.neo4j.driver.exceptions.SecurityException error) {
        latest = null;
        return error instanceof TokenExpiredException;
    }

    private FetchedToken fromFile() {
        try {
            String token = TokenEndpoint.readToken(settings.text(FILE));
            if (token.matches(JWT)) {
                return fetched(token, FILE_KEPT);
            }
        } catch (IOException e) {
            throw SourceException.outage(
                    "This worker can't read " + settings.text(FILE) + ". Put the file on every worker.");
        }
        throw SourceException.outage("The file of " + FILE + " holds no JSON web token. It must hold the token alone.");
    }

    private FetchedToken fromProvider() {
        String form = "grant_type=client_credentials" + field("client_id", settings.text(CLIENT_ID))
                + field("client_secret", settings.secret(CLIENT_SECRET)) + field("scope", settings.text(SCOPE));
        try {
            JsonNode answer = TokenEndpoint.post(settings.text(URL), form, status -> {
                String message = "The identity provider answered " + status + " when asked for a token. Check " + URL
                        + ", " + CLIENT_ID + ", " + CLIENT_SECRET + " and " + SCOPE + ".";
                return status >= 500 || status == 429 || status == 408
                        ? SourceException.outage(message)
                        : SourceException.fatal(message);
            });
            if (!answer.path("access_token").isTextual()) {
                throw SourceException.fatal(
                        "The answer from " + URL + " has no access_token. Give the provider's token endpoint.");
            }
            // Half of its life is left to the transactions that begin with it.
            return fetched(
                    answer.path("access_token").asText(),
                    Duration.ofSeconds(answer.path("expires_in").asLong(USUAL_LIFE_SECONDS))
                            .dividedBy(2));
        } catch (IOException e) {
            // The error's text could quote the answer.
            throw SourceException.outage("No token came from " + URL + " ("
                    + e.getClass().getSimpleName() + "). Check that the workers reach it and trust its certificate.");
        }
    }

    private FetchedToken fetched(String token, Duration kept) {
        return new FetchedToken(AuthTokens.bearer(token), nanos.getAsLong() + kept.toNanos());
    }
}
