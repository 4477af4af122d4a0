package io.headwater.mongodb.client;

import com.mongodb.AuthenticationMechanism;
import com.mongodb.MongoConfigurationException;
import com.mongodb.MongoConnectionPoolClearedException;
import com.mongodb.MongoException;
import com.mongodb.MongoExecutionTimeoutException;
import com.mongodb.MongoInterruptedException;
import com.mongodb.MongoSecurityException;
import com.mongodb.MongoServerException;
import com.mongodb.MongoServerUnavailableException;
import com.mongodb.MongoSocketException;
import com.mongodb.MongoSocketReadTimeoutException;
import com.mongodb.MongoStalePrimaryException;
import com.mongodb.MongoTimeoutException;
import io.headwater.model.SourceException;
import io.headwater.mongodb.config.MongoTlsConfig;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the driver's errors mean. A server's own message can quote a document, so only its code is passed on. */
public final class MongoErrors {
    private static final int UNAUTHORIZED = 13;
    private static final int ATLAS_ERROR = 8000;
    public static final int SNAPSHOT_UNAVAILABLE = 246;
    private static final int TOKEN_NOT_FOUND = 280;
    public static final int HISTORY_LOST = 286;
    public static final int TOO_LARGE = 10334;
    public static final String STANDALONE =
            "This mongod is standalone, and so has no change streams. Start it with --replSet rs0 and"
                    + " run rs.initiate(); one member is enough.";

    /**
     * The codes that the server's error_codes.yml calls retriable, or an overload, a timeout, an interruption, a shutdown
     * or a stale snapshot; and those of stale routing, of a lost cursor and of a member that is not ready.
     */
    private static final Set<Integer> TRANSIENT = Set.of(
            6, 7, 24, 43, 46, 50, 63, 70, 89, 90, 91, 94, 133, 134, 150, 175, 189, 202, 211, 216, 234, 237, 239, 246,
            249, 250, 261, 262, 272, 279, 290, 303, 304, 310, 317, 343, 355, 358, 365, 384, 391, 402, 406, 407, 412,
            414, 433, 449, 450, 453, 462, 9001, 10058, 10107, 11600, 11601, 11602, 13388, 13435, 13436, 46841, 50915,
            56846, 91331, 10045600);

    /** A server puts these on errors whose codes may be newer than the list above. */
    private static final List<String> TRANSIENT_LABELS =
            List.of("ResumableChangeStreamError", "RetryableError", "SystemOverloadedError");

    /** Atlas has one code for all its refusals, so only its words tell a missing privilege from a limit of the tier. */
    private static final Pattern ATLAS_DENIAL =
            Pattern.compile("(?i)not allowed to do action|not authorized|unauthorized");

    private static final Pattern ATLAS_FEATURE = Pattern.compile("(\\$?\\b[A-Za-z]{1,40}) is not allowed");

    /** The driver gives the reason why it found no server only as text. */
    private static final Pattern TLS_FAILURE = Pattern.compile("javax\\.net\\.ssl\\.SSLHandshakeException");

    private MongoErrors() {}

    public static SourceException classify(RuntimeException error) {
        if (error instanceof MongoServerException server) {
            return ofServer(server);
        }
        if (error instanceof MongoSecurityException security) {
            return ofSignIn(security);
        }
        if (error instanceof MongoExecutionTimeoutException) {
            return SourceException.outage("MongoDB is not available for now (error 50 MaxTimeMSExpired).");
        }
        if (error instanceof MongoSocketReadTimeoutException) {
            return SourceException.outage(
                    "MongoDB did not answer in time. Check the network; if the server is only slow,"
                            + " raise socketTimeoutMS in mongodb.uri (60000 by default), or timeoutMS if that is set.");
        }
        if (error.getCause() instanceof SourceException known) {
            return known;
        }
        if (error instanceof MongoException
                && TLS_FAILURE
                        .matcher(error.getMessage() + " " + error.getCause())
                        .find()) {
            return SourceException.outage("MongoDB cannot be reached, because TLS failed. Name the authority of its"
                    + " certificate in " + MongoTlsConfig.CA_FILE
                    + ", use that certificate's host name in mongodb.uri, and check"
                    + " that the server accepts any client certificate. The driver says: " + error.getMessage());
        }
        if (error instanceof MongoTimeoutException
                || error instanceof MongoSocketException
                || error instanceof MongoServerUnavailableException
                || error instanceof MongoStalePrimaryException
                || error instanceof MongoConnectionPoolClearedException
                || error instanceof MongoConfigurationException
                || error instanceof MongoInterruptedException) {
            return SourceException.outage(
                    "MongoDB cannot be reached. Check that it runs and has a primary, and the hosts,"
                            + " replicaSet and tls options of mongodb.uri. A server that hangs up may demand TLS, or a client certificate in "
                            + MongoTlsConfig.CERTIFICATE_FILE + ". The driver says: " + error.getMessage());
        }
        return error instanceof MongoException other && hasTransientLabel(other)
                ? SourceException.outage("MongoDB is not available for now (" + other.getErrorLabels() + ").")
                : SourceException.unexpected(error);
    }

    /**
     * The driver wraps every failure during authentication. Only a refusal by the server means that the credentials are
     * wrong.
     */
    private static SourceException ofSignIn(MongoSecurityException error) {
        Throwable cause = error.getCause();
        if (cause instanceof SourceException known) {
            return known;
        }
        if (cause instanceof MongoException driver) {
            SourceException meaning = classify(driver);
            if (meaning.kind() == SourceException.Kind.OUTAGE) {
                return meaning;
            }
        }
        AuthenticationMechanism mechanism = error.getCredential().getAuthenticationMechanism();
        boolean fetchesToken =
                mechanism == AuthenticationMechanism.MONGODB_AWS || mechanism == AuthenticationMechanism.MONGODB_OIDC;
        if (fetchesToken && cause != null && !(cause instanceof MongoServerException)) {
            return SourceException.outage("The token for " + mechanism + " could not be fetched ("
                    + cause.getClass().getSimpleName() + "). Check that the worker has an identity and can reach its"
                    + " provider, and authMechanismProperties in mongodb.uri.");
        }
        String fix = "Check the user, password and authSource in mongodb.uri.";
        if (mechanism == AuthenticationMechanism.MONGODB_X509) {
            fix = "Give a client certificate in " + MongoTlsConfig.CERTIFICATE_FILE
                    + ", and create a user in $external whose name is its subject.";
        } else if (mechanism == AuthenticationMechanism.MONGODB_AWS) {
            fix = "Check that the cluster has a database user for the worker's IAM role or user.";
        }
        return SourceException.fatal("MongoDB refused the credentials. " + fix);
    }

    private static boolean hasTransientLabel(MongoException error) {
        return TRANSIENT_LABELS.stream().anyMatch(error::hasErrorLabel);
    }

    public static boolean isOutage(MongoServerException error) {
        return ofServer(error).kind() == SourceException.Kind.OUTAGE;
    }

    /** Whether the user lacks a privilege. */
    public static boolean isDenial(MongoServerException error) {
        return error.getCode() == UNAUTHORIZED
                || (error.getCode() == ATLAS_ERROR
                        && ATLAS_DENIAL
                                .matcher(String.valueOf(error.getMessage()))
                                .find());
    }

    private static SourceException ofAtlas(MongoServerException error, String code) {
        Matcher feature = ATLAS_FEATURE.matcher(String.valueOf(error.getMessage()));
        return SourceException.fatal("Atlas refused " + (feature.find() ? feature.group(1) : "a request") + " (" + code
                + "). Check the user's roles and the limits of the cluster's tier: free and Flex clusters lack some"
                + " stages and options that dedicated ones have.");
    }

    private static SourceException ofServer(MongoServerException error) {
        String code = "error " + error.getCode() + " " + Objects.requireNonNullElse(error.getErrorCodeName(), "");
        return switch (isDenial(error) ? UNAUTHORIZED : error.getCode()) {
            case HISTORY_LOST, 136, 217 ->
                SourceException.positionLost(
                        String.valueOf(error.getMessage()).contains("removed shard")
                                ? "A shard (" + code + ") was removed" + ShardRemovals.CONSEQUENCE
                                : "MongoDB's oplog no longer reaches back to it (" + code
                                        + "). A larger oplog, or oplogMinRetentionHours, allows a longer stop.");
            // A token is used only past an invalidation. The stream opens again by time, and GapCheck tells if it is
            // lost.
            case TOKEN_NOT_FOUND -> SourceException.outage("MongoDB could not resume the stream (" + code + ").");
            case 260 ->
                SourceException.positionLost("MongoDB does not know its resume token (" + code
                        + "), as after a restore or on another deployment.");
            case UNAUTHORIZED ->
                SourceException.fatal("The MongoDB user lacks a privilege (" + code + "). Validate the"
                        + " connector's config to see the grant that is missing.");
            case ATLAS_ERROR -> ofAtlas(error, code);
            // The stream opens again on the database, which can still be watched.
            case 166 -> SourceException.outage("A collection has just become a view or a time series (" + code + ").");
            case 40573 -> SourceException.fatal(STANDALONE);
            case TOO_LARGE ->
                SourceException.fatal("A change event is over 16 MB (" + code
                        + "), and the server did not split it. If it lacks " + SplitStage.NAME
                        + ", as the log then says, move to MongoDB 6.0.9 or later, or to an Atlas tier that has it, and restart the task."
                        + " Otherwise one field is too large: use updates=whole, which on a replica set does not read the changed paths."
                        + " In either case, resetting the offsets takes a new snapshot.");
            default ->
                TRANSIENT.contains(error.getCode()) || hasTransientLabel(error)
                        ? SourceException.outage("MongoDB is not available for now (" + code + ").")
                        : SourceException.fatal(
                                "MongoDB refused a read with " + code + ". Its message could quote a document,"
                                        + " so look for it in the server's log. If mongodb.pipeline is set, check that its stages suit every document.");
        };
    }

    /** The result of a request that the connector can do without. Hosted services refuse with codes of their own, so any error that is no outage counts as a refusal. */
    public static <T> T unlessRefused(Supplier<T> request, T ifRefused) {
        try {
            return request.get();
        } catch (MongoServerException e) {
            if (isOutage(e)) {
                throw e;
            }
            return ifRefused;
        }
    }
}
