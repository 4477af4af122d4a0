package io.headwater.mongodb.client;

import static io.headwater.config.TokenEndpoint.field;

import com.fasterxml.jackson.databind.JsonNode;
import com.mongodb.AwsCredential;
import io.headwater.config.TokenEndpoint;
import io.headwater.model.SourceException;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Trades the web identity token of a pod, as EKS mounts it, for temporary credentials at AWS STS. The driver does that
 * only with the AWS SDK beside it, and would otherwise sign in as the pod's node.
 */
final class AwsWebIdentity implements Supplier<AwsCredential> {
    private static final String TOKEN_FILE = "AWS_WEB_IDENTITY_TOKEN_FILE";
    private static final String ROLE = "AWS_ROLE_ARN";

    /** STS gives credentials for an hour, and never for less than 15 minutes. */
    private static final long KEPT_NANOS = TimeUnit.MINUTES.toNanos(10);

    private final Map<String, String> environment;
    private final LongSupplier nanos;
    private @Nullable AwsCredential latest;
    private long fetchedNanos;

    AwsWebIdentity(Map<String, String> environment, LongSupplier nanos) {
        this.environment = environment;
        this.nanos = nanos;
    }

    /** Keys in the environment come first, as they do in AWS's own tools. */
    boolean isConfigured() {
        return variable(TOKEN_FILE).isPresent() && variable("AWS_ACCESS_KEY_ID").isEmpty();
    }

    String endpoint() {
        return variable("AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL")
                .or(() -> variable("AWS_REGION", "AWS_DEFAULT_REGION")
                        .map(region ->
                                "https://sts." + region + ".amazonaws.com" + (region.startsWith("cn-") ? ".cn" : "")))
                .orElse("https://sts.amazonaws.com");
    }

    /** The driver asks for each new connection. */
    @Override
    public synchronized AwsCredential get() {
        if (latest == null || nanos.getAsLong() - fetchedNanos >= KEPT_NANOS) {
            latest = assumeRole();
            fetchedNanos = nanos.getAsLong();
        }
        return latest;
    }

    private AwsCredential assumeRole() {
        String form = "Action=AssumeRoleWithWebIdentity&Version=2011-06-15"
                + field("RoleArn", required(ROLE))
                + field("RoleSessionName", variable("AWS_ROLE_SESSION_NAME").orElse("headwater"))
                + field("WebIdentityToken", token());
        try {
            JsonNode answer = TokenEndpoint.post(endpoint(), form, status -> {
                String message = "AWS STS answered " + status + " to the worker's web identity. Check " + ROLE
                        + ", and that the role's trust policy names the pod's service account.";
                // STS answers 400 also when it throttles, and to a token that is about to be replaced.
                return status == 403 ? SourceException.fatal(message) : SourceException.outage(message);
            });
            JsonNode keys = answer.findPath("Credentials");
            return new AwsCredential(
                    keys.required("AccessKeyId").asText(),
                    keys.required("SecretAccessKey").asText(),
                    keys.required("SessionToken").asText());
        } catch (IOException | IllegalArgumentException e) {
            // The error's text could quote the answer.
            throw SourceException.outage("No credentials came from AWS STS at " + endpoint() + " ("
                    + e.getClass().getSimpleName() + "). Check that the workers reach it.");
        }
    }

    /** Kubernetes replaces the token before it expires, so it is read each time. */
    private String token() {
        try {
            return TokenEndpoint.readToken(required(TOKEN_FILE));
        } catch (IOException e) {
            throw SourceException.outage("This worker can't read " + required(TOKEN_FILE) + ", which " + TOKEN_FILE
                    + " names. Mount the token, and let the worker's user read it.");
        }
    }

    private String required(String name) {
        return variable(name)
                .orElseThrow(() -> SourceException.fatal(
                        "A web identity needs both " + TOKEN_FILE + " and " + ROLE + " in the worker's environment."));
    }

    /** The first of these that is set. */
    private Optional<String> variable(String... names) {
        return Stream.of(names)
                .map(name -> environment.getOrDefault(name, "").strip())
                .filter(value -> !value.isEmpty())
                .findFirst();
    }
}
