package io.headwater.neo4j.client;

import static io.headwater.neo4j.config.Neo4jConnectionConfig.CA_FILE;
import static io.headwater.neo4j.config.Neo4jConnectionConfig.DATABASE;
import static io.headwater.neo4j.config.Neo4jConnectionConfig.PASSWORD;
import static io.headwater.neo4j.config.Neo4jConnectionConfig.URI_SETTING;
import static io.headwater.neo4j.config.Neo4jConnectionConfig.USERNAME;

import io.headwater.config.ReconcileConfig;
import io.headwater.model.SourceException;
import io.headwater.neo4j.config.BearerTokens;
import io.headwater.neo4j.config.FeedKind;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.neo4j.driver.exceptions.Neo4jException;
import org.neo4j.driver.exceptions.RetryableException;
import org.neo4j.driver.exceptions.SecurityRetryableException;
import org.neo4j.driver.exceptions.value.ValueException;

/** What Neo4j's errors mean. They are told apart by their codes, and a server's text is left out: it may quote data. */
public final class Neo4jErrors {
    static final String GRANTS = "GRANT ACCESS ON DATABASE <database> TO <role>; "
            + "GRANT EXECUTE PROCEDURE db.cdc.* ON DBMS TO <role>; "
            + "GRANT EXECUTE BOOSTED PROCEDURE db.cdc.query ON DBMS TO <role>";

    /** An error's meaning, and the setting on which validation reports it. */
    public record Diagnosis(String setting, SourceException meaning) {}

    /** Applies where a status code, or a GQL status, ends with one of the {@code codes}. */
    private record ErrorRule(
            Function<String, SourceException> kind, String setting, String message, List<String> codes) {}

    private static final String SCAN_FAILED =
            "Neo4j could not scan its transaction log from the change identifier, most "
                    + "likely because the log was pruned (raise db.tx_log.rotation.retention_policy).";

    /** The first rule that matches is used. */
    private static final List<ErrorRule> RULES = List.of(
            fatal(
                    DATABASE,
                    "Change data capture is off for the database. Run ALTER DATABASE <database> SET OPTION "
                            + "txLogEnrichment 'FULL', or on Aura set the CDC mode to FULL. Switching it off "
                            + "invalidates every position, so reset the offsets of a connector that has run.",
                    "ChangeDataCapture.Disabled",
                    "51N68"),
            outage(
                    DATABASE,
                    "The server has not come as far as the position. A cluster member will catch up; if the database "
                            + "was restored from an older backup, reset the connector's offsets.",
                    "ChangeDataCapture.FutureIdentifier",
                    "52N30"),
            outage(
                    DATABASE,
                    "The server lacks transactions that it has shown before. A cluster member will catch up; if the "
                            + "database was restored from an older backup and this lasts, restart the task.",
                    "Transaction.BookmarkTimeout",
                    "Transaction.InvalidBookmark"),
            lost(
                    "The change identifier belongs to another database, or to this one before a restore, copy or import.",
                    "52N31",
                    "52N27"),
            lost(
                    "Neo4j no longer knows the change identifier. Its transaction log was pruned past it (raise "
                            + "db.tx_log.rotation.retention_policy), or it is from another database, from before a "
                            + "restore, or from before change data capture was last switched off.",
                    "ChangeDataCapture.InvalidIdentifier",
                    "52N26",
                    "52N28",
                    "52N29",
                    "52N32"),
            lost(SCAN_FAILED, "52N38"),
            outage(
                    DATABASE,
                    "Neo4j's scan of its transaction log ended early, as when the database is stopping.",
                    "52N39"),
            lost(SCAN_FAILED, "ChangeDataCapture.ScanFailure"),
            fatal(
                    FeedKind.SETTING,
                    "This server has no db.cdc procedures. Change data capture needs Neo4j 5.23 or later, in the "
                            + "Enterprise edition or an Aura tier that has it; Community has none. There, set "
                            + FeedKind.SETTING + "=none and " + ReconcileConfig.BOOTSTRAP_SERVERS
                            + ", which finds changes by comparing the graph with the topics.",
                    "Procedure.ProcedureNotFound"),
            fatal(USERNAME, "The user lacks a privilege. Run: " + GRANTS + ".", "Security.Forbidden"),
            fatal(
                    PASSWORD,
                    "Neo4j refused the credentials. Check neo4j.username and neo4j.password, or the token or ticket.",
                    "Security.Unauthorized"),
            fatal(
                    PASSWORD,
                    "The password or token has expired. Update the connector's setting. " + BearerTokens.FILE + " and "
                            + BearerTokens.URL + " renew a token by themselves.",
                    "Security.CredentialsExpired",
                    "Security.TokenExpired"),
            outage(
                    PASSWORD,
                    "Neo4j has locked the user out for a while, after too many wrong passwords.",
                    "Security.AuthenticationRateLimit"),
            fatal(
                    DATABASE,
                    "The database does not exist. Check neo4j.database against SHOW DATABASES.",
                    "Database.DatabaseNotFound"),
            outage(
                    URI_SETTING,
                    "Neo4j ended the transaction. If this repeats, raise db.transaction.timeout.",
                    "Transaction.Terminated",
                    "Transaction.TransactionTimedOut",
                    "Transaction.LockClientStopped",
                    "Transaction.TransactionTimedOutClientConfiguration"),
            outage(
                    URI_SETTING,
                    "The server could not finish the request, as when its database is stopping or a cluster changes "
                            + "its leader. If this repeats, its debug.log says why.",
                    "Procedure.ProcedureCallFailed",
                    "Procedure.ProcedureTimedOut",
                    "Transaction.TransactionMarkedAsFailed",
                    "Transaction.TransactionNotFound",
                    "Cluster.NotALeader",
                    "Cluster.Routing",
                    "General.ForbiddenOnReadOnlyDatabase",
                    "Security.AuthorizationExpired"),
            outage(URI_SETTING, "An entity was deleted while it was being read.", "Statement.EntityNotFound"));

    private Neo4jErrors() {}

    public static String diffFixes(String database) {
        return "Either set updates=changes, or run ALTER DATABASE `" + database
                + "` SET OPTION txLogEnrichment 'FULL'.";
    }

    public static Diagnosis diagnose(RuntimeException error) {
        if (error instanceof SourceException known) {
            return new Diagnosis(URI_SETTING, known);
        }
        List<Throwable> chain = chain(error, 0).toList();
        List<String> codes = chain.stream()
                .flatMap(cause -> cause instanceof Neo4jException e ? Stream.of(e.code(), e.gqlStatus()) : Stream.of())
                .filter(code -> code != null && !code.equals("N/A") && !code.equals("50N42"))
                .distinct()
                .toList();
        String status = codes.isEmpty() ? "" : " " + codes;
        for (Throwable cause : chain) {
            // Only the fetching of a token can throw one of our own through the driver.
            if (cause instanceof SourceException known) {
                return new Diagnosis(PASSWORD, known);
            }
            if (cause instanceof SecurityRetryableException
                    && codes.stream().anyMatch(code -> code.endsWith("TokenExpired"))) {
                return new Diagnosis(
                        PASSWORD,
                        SourceException.outage(
                                "The token has expired, and a new one is being fetched. If this lasts, check what renews it."
                                        + status));
            }
        }
        for (ErrorRule rule : RULES) {
            if (codes.stream().anyMatch(code -> rule.codes.stream().anyMatch(code::endsWith))) {
                return new Diagnosis(rule.setting, rule.kind.apply(rule.message + status));
            }
        }
        if (chain.stream().anyMatch(cause -> cause instanceof CertificateException)) {
            return new Diagnosis(
                    CA_FILE,
                    SourceException.fatal(
                            "The server's TLS certificate is not trusted, or is for another host name. Name its authority in "
                                    + CA_FILE + ", and use the certificate's host name in "
                                    + URI_SETTING + "."));
        }
        Throwable root = chain.get(chain.size() - 1);
        boolean fromServer = codes.stream().anyMatch(code -> code.startsWith("Neo."));
        if (fromServer) {
            boolean passing =
                    codes.stream().anyMatch(code -> !code.startsWith("Neo.ClientError.") && code.startsWith("Neo."))
                            || chain.stream().anyMatch(RetryableException.class::isInstance);
            String message = "Neo4j answered with an error; its debug.log and query.log say more." + status;
            return new Diagnosis(
                    URI_SETTING, passing ? SourceException.outage(message) : SourceException.fatal(message));
        }
        // Only the network and the driver are left, and what they say is about addresses.
        if (chain.stream().anyMatch(Neo4jErrors::isNetwork)) {
            return new Diagnosis(
                    URI_SETTING,
                    SourceException.outage("Neo4j can't be reached ("
                            + Objects.requireNonNullElse(
                                    root.getMessage(), root.getClass().getSimpleName())
                            + "). Check that it runs, the host and Bolt port in " + URI_SETTING
                            + ", and that the scheme has +s exactly if the server uses TLS."));
        }
        return new Diagnosis(URI_SETTING, SourceException.unexpected(error));
    }

    /** The driver reports a wrong port, a failed handshake and a pool that timed out as client errors without a code. */
    private static boolean isNetwork(Throwable cause) {
        return cause instanceof IOException
                || cause instanceof TimeoutException
                || (cause instanceof Neo4jException && !(cause instanceof ValueException));
    }

    /** Causes, and what routing has suppressed: it keeps each server's failure there. */
    private static Stream<Throwable> chain(Throwable error, int depth) {
        Stream<Throwable> below = Stream.concat(
                Stream.ofNullable(error.getCause()),
                Stream.of(error.getSuppressed()).filter(Neo4jException.class::isInstance));
        return Stream.concat(Stream.of(error), depth > 8 ? Stream.of() : below.flatMap(next -> chain(next, depth + 1)));
    }

    private static ErrorRule fatal(String setting, String message, String... codes) {
        return new ErrorRule(SourceException::fatal, setting, message, List.of(codes));
    }

    private static ErrorRule outage(String setting, String message, String... codes) {
        return new ErrorRule(SourceException::outage, setting, message, List.of(codes));
    }

    private static ErrorRule lost(String message, String... codes) {
        return new ErrorRule(SourceException::positionLost, DATABASE, message, List.of(codes));
    }
}
