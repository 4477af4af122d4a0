package io.headwater.cosmos.client;

import com.azure.core.exception.ClientAuthenticationException;
import com.azure.cosmos.CosmosException;
import io.headwater.cosmos.position.Segment;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.netty.channel.ChannelException;
import java.io.IOException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Classifies the SDK's errors. Its messages hold request headers and diagnostics, so only a summary is passed on. */
public final class CosmosErrors {
    private static final int REPLICA_BEHIND = 1002;
    private static final int REGION_REMOVED = 1008;
    private static final int CONTAINER_BEING_CREATED = 1013;
    private static final int CONTAINER_CHANGED = 1024;

    /** A token that is not valid yet or has just expired, and the service's own trouble in checking one. */
    private static final Set<Integer> PASSING_TOKEN_FAULTS = Set.of(5005, 5006, 5010, 5200, 5201);

    /** Entra ID's timeouts, throttling and outages, and a workload's token file that is about to be renewed. */
    private static final Pattern PASSING_SIGN_IN_FAULTS =
            Pattern.compile("AADSTS(40010|50087|50196|90006|90012|90024|90033|90055|90090|90091|700024)\\b");

    /** Sub-statuses from here on are the SDK's own. */
    private static final int CLIENT_SIDE = 10_000;

    private static final Pattern MERGED = Pattern.compile("(?i)more than two children|merged partition");

    private static final int MAX_GIST = 300;

    private CosmosErrors() {}

    public static SourceException classify(RuntimeException error) {
        if (error instanceof SourceException known) {
            return known;
        }
        return cause(error, ClientAuthenticationException.class)
                .map(CosmosErrors::noToken)
                .or(() -> cause(error, CertificateException.class)
                        .map(e -> SourceException.outage("The TLS certificate of cosmos.endpoint is not trusted ("
                                + gist(e.getMessage()) + "). Add its authority to the worker's Java trust store.")))
                .or(() -> cause(error, UnknownHostException.class)
                        .map(e -> SourceException.outage(
                                "The host of cosmos.endpoint is unknown. Check its spelling and the worker's DNS.")))
                .or(() -> cause(error, CosmosException.class).map(CosmosErrors::answered))
                .or(() -> cause(error, IOException.class).map(CosmosErrors::unreachable))
                .or(() -> cause(error, TimeoutException.class).map(CosmosErrors::unreachable))
                .or(() -> cause(error, ChannelException.class).map(CosmosErrors::unreachable))
                .or(() -> cause(error, RejectedExecutionException.class).map(CosmosErrors::unreachable))
                .orElseGet(() ->
                        gist(error.getMessage()).matches("(Timeout on blocking read|Client initialization failed).*")
                                ? unreachable(error)
                                : SourceException.unexpected(error));
    }

    /** Whether the credentials, rather than the endpoint or the feed, are what is wrong. */
    public static boolean isAboutCredentials(RuntimeException error) {
        return cause(error, ClientAuthenticationException.class).isPresent()
                || cause(error, CosmosException.class)
                        .filter(e -> e.getStatusCode() == 401 || lacksRole(e))
                        .isPresent();
    }

    /** Whether the principal's roles don't cover the request. */
    public static boolean isOutOfScope(RuntimeException error) {
        return error instanceof CosmosException refused && lacksRole(refused);
    }

    static boolean isMissing(CosmosException error) {
        int sub = error.getSubStatusCode();
        return error.getStatusCode() == 404 && sub != REPLICA_BEHIND && sub != CONTAINER_BEING_CREATED;
    }

    /** Whether the service refused the request as it stands. */
    static boolean isRefusal(CosmosException error) {
        return error.getStatusCode() == 400
                && error.getSubStatusCode() < CLIENT_SIDE
                && error.getSubStatusCode() != CONTAINER_CHANGED;
    }

    /** An outage: the next attempt finds the drop, or discovery ends a split that has not begun. */
    static SourceException dropped(Table table) {
        return SourceException.outage("Container " + table + " does not exist any more.");
    }

    static SourceException missingDatabase(String name) {
        return SourceException.fatal("The account has no database named '" + name
                + "'. Correct cosmos.database, whose letter case matters, or create the database.");
    }

    static SourceException noAllVersions(Table table, CosmosException error) {
        return SourceException.fatal("Cosmos DB refuses the all-versions feed of " + table + " " + status(error)
                + ". Turn on continuous backup and the account's 'All versions and deletes' feature, or set"
                + " cosmos.feed=latest.");
    }

    /** The service has no status of its own for a container whose partitions were merged, only a message. */
    static SourceException allVersionsFailed(Table table, CosmosException error) {
        String what = "The all-versions feed of " + table + " fails " + status(error) + ". ";
        String fix = "Cosmos DB can't give that feed once partitions have been merged. Set cosmos.feed=latest and"
                + " on.position.lost=snapshot, or move the data to an account without partition merge.";
        return MERGED.matcher(String.valueOf(error.getShortMessage())).find()
                ? SourceException.fatal(what + fix)
                : SourceException.outage(what + "If this lasts, a merge may be why. " + fix);
    }

    static SourceException pastRetention(Table table, Segment segment, CosmosException error) {
        return SourceException.positionLost("The all-versions feed of " + table + " no longer reaches back to LSN "
                + segment.cursor().lsn() + " of range " + segment.range() + " " + status(error)
                + ": it keeps changes only as long as continuous backup does.");
    }

    static SourceException firstEventsGone(Table table) {
        return SourceException.fatal("The outbox " + table + " is newer than the connector, but the all-versions feed"
                + " does not reach back to its first events. To send the rows that it has, in no order, set"
                + " outbox.snapshot=true. To send only later events, give it a new connector.");
    }

    private static SourceException answered(CosmosException error) {
        int sub = error.getSubStatusCode();
        String status = status(error);
        if (lacksRole(error)) {
            return SourceException.fatal("The Entra ID principal lacks a data-plane role " + status
                    + ". Assign it 'Cosmos DB Built-in Data Reader', or a role with the actions readMetadata and"
                    + " containers/readChangeFeed: az cosmosdb sql role assignment create --role-definition-id"
                    + " 00000000-0000-0000-0000-000000000001 --scope / --principal-id <object id>. A role on"
                    + " single containers is enough only if cosmos.include names each, without wildcards.");
        }
        if (error.getStatusCode() == 401 && PASSING_TOKEN_FAULTS.contains(sub)) {
            return SourceException.outage("Cosmos DB can't accept the Entra ID token just now " + status
                    + ". If this lasts, check the worker's clock.");
        }
        return switch (error.getStatusCode()) {
            case 401 ->
                SourceException.fatal("Cosmos DB rejects the credentials " + status + ". Set cosmos.key to a current"
                        + " key of this account (a read-only one is enough). If the account has keys turned off, or"
                        + " the token is from another tenant, correct cosmos.auth and cosmos.tenant.id.");
            case 403 ->
                sub == REGION_REMOVED
                        ? SourceException.outage("The region no longer serves this account " + status + ".")
                        : SourceException.fatal("Cosmos DB forbids the request " + status + ". Let the worker's"
                                + " address through the account's firewall, and check the worker's clock.");
            case 429 ->
                SourceException.outage("Cosmos DB keeps throttling " + status
                        + ". Raise the container's throughput, or set cosmos.max.ru.per.second lower.");
            case 400, 405, 413 ->
                sub == CONTAINER_CHANGED || sub >= CLIENT_SIDE
                        ? SourceException.outage("A request to Cosmos DB failed " + status + ".")
                        : SourceException.fatal("Cosmos DB refuses the request " + status + ".");
            default ->
                cause(error, IOException.class)
                        .map(CosmosErrors::unreachable)
                        .orElseGet(() -> SourceException.outage("Cosmos DB is unavailable " + status + "."));
        };
    }

    /** Entra ID's own refusals carry an AADSTS code. Without one, it was not reached. */
    private static SourceException noToken(ClientAuthenticationException error) {
        String refusal = causes(error)
                .map(Throwable::getMessage)
                .filter(message -> message != null && message.contains("AADSTS"))
                .findFirst()
                .orElse(null);
        String message = "Entra ID gave no token (" + gist(Objects.requireNonNullElse(refusal, error.toString()))
                + "). Check cosmos.auth, cosmos.tenant.id, cosmos.client.id and cosmos.client.secret.";
        return refusal == null || PASSING_SIGN_IN_FAULTS.matcher(refusal).find()
                ? SourceException.outage(message)
                : SourceException.fatal(message);
    }

    private static SourceException unreachable(Throwable error) {
        return SourceException.outage("Cosmos DB can't be reached ("
                + gist(error.getMessage() == null ? error.toString() : error.getMessage())
                + "). Check cosmos.endpoint and the network.");
    }

    private static boolean lacksRole(CosmosException error) {
        return error.getStatusCode() == 403 && error.getSubStatusCode() / 100 == 53;
    }

    private static String status(CosmosException error) {
        return "(status " + error.getStatusCode() + "/" + error.getSubStatusCode() + ": "
                + gist(error.getShortMessage()) + ")";
    }

    private static String gist(@Nullable String message) {
        String line = String.valueOf(message).lines().findFirst().orElse("");
        return line.length() <= MAX_GIST ? line : line.substring(0, MAX_GIST) + "...";
    }

    private static <T extends Throwable> Optional<T> cause(Throwable error, Class<T> type) {
        return causes(error).filter(type::isInstance).map(type::cast).findFirst();
    }

    private static Stream<Throwable> causes(Throwable error) {
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause);
    }
}
