package io.headwater.mongodb;

import com.mongodb.MongoConfigurationException;
import com.mongodb.MongoConnectionPoolClearedException;
import com.mongodb.MongoInterruptedException;
import com.mongodb.MongoSecurityException;
import com.mongodb.MongoServerException;
import com.mongodb.MongoSocketException;
import com.mongodb.MongoSocketReadTimeoutException;
import com.mongodb.MongoTimeoutException;
import io.headwater.engine.source.SourceException;
import java.util.Objects;
import java.util.Set;

/** What the driver's errors mean. A server's own message can quote a document, so only its code is passed on. */
final class Errors {
    static final int UNAUTHORIZED = 13;
    static final int SNAPSHOT_UNAVAILABLE = 246;
    static final int TOKEN_NOT_FOUND = 280;
    static final int HISTORY_LOST = 286;
    static final String STANDALONE =
            "This mongod is standalone, and so has no change streams. Start it with --replSet rs0 and"
                    + " run rs.initiate(); one member is enough.";

    /** Elections, shutdowns, stale routing, killed cursors and overload. */
    private static final Set<Integer> PASSING = Set.of(
            6, 7, 24, 43, 46, 50, 63, 89, 90, 91, 94, 133, 134, 150, 175, 189, 202, 211, 216, 234, 237, 246, 249, 261,
            262, 358, 384, 402, 462, 9001, 10107, 11600, 11601, 11602, 13388, 13435, 13436);

    private Errors() {}

    static SourceException classify(RuntimeException error) {
        if (error instanceof MongoServerException server) {
            return ofServer(server);
        }
        if (error instanceof MongoSecurityException && !(error.getCause() instanceof MongoSocketException)) {
            return error.getCause() instanceof MongoServerException cause && PASSING.contains(cause.getCode())
                    ? ofServer(cause)
                    : SourceException.fatal(
                            "MongoDB refused the credentials. Check the user, password and authSource in mongodb.uri.");
        }
        if (error instanceof MongoSocketReadTimeoutException) {
            return SourceException.outage(
                    "MongoDB did not answer in time. Check the network; if the server is only slow,"
                            + " raise socketTimeoutMS in mongodb.uri (60000 by default).");
        }
        if (error instanceof MongoTimeoutException
                || error instanceof MongoSocketException
                || error instanceof MongoSecurityException
                || error instanceof MongoConnectionPoolClearedException
                || error instanceof MongoConfigurationException
                || error instanceof MongoInterruptedException) {
            return SourceException.outage(
                    "MongoDB cannot be reached. Check that it runs and has a primary, and the hosts,"
                            + " replicaSet and tls options of mongodb.uri. The driver says: " + error.getMessage());
        }
        return SourceException.unexpected(error);
    }

    static boolean isOutage(MongoServerException error) {
        return ofServer(error).kind() == SourceException.Kind.OUTAGE;
    }

    private static SourceException ofServer(MongoServerException error) {
        String code = "error " + error.getCode() + " " + Objects.requireNonNullElse(error.getErrorCodeName(), "");
        return switch (error.getCode()) {
            case HISTORY_LOST, 136 ->
                SourceException.positionLost("MongoDB's oplog no longer reaches back to it (" + code
                        + "). A larger oplog, or oplogMinRetentionHours, allows a longer stop.");
            case TOKEN_NOT_FOUND, 260 ->
                SourceException.positionLost("MongoDB does not know its resume token (" + code
                        + "), as after a restore or on another deployment.");
            case UNAUTHORIZED ->
                SourceException.fatal("The MongoDB user lacks a privilege (" + code + "). Validate the"
                        + " connector's config to see the grant that is missing.");
            case 40573 -> SourceException.fatal(STANDALONE);
            case 10334 ->
                SourceException.fatal(
                        "One field of a change event is over 16 MB (" + code + "), which the server"
                                + " cannot split. Use updates=whole, which on a replica set does not read the changed paths; or reset the offsets and copy again.");
            default ->
                PASSING.contains(error.getCode()) || error.hasErrorLabel("ResumableChangeStreamError")
                        ? SourceException.outage("MongoDB is not available for now (" + code + ").")
                        : SourceException.fatal(
                                "MongoDB refused a read with " + code + ". Its message could quote a document,"
                                        + " so look for it in the server's log. If mongodb.pipeline is set, check that its stages suit every document.");
        };
    }
}
