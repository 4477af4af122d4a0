package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchRuntimeException;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientException;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoCommandException;
import com.mongodb.MongoCredential;
import com.mongodb.MongoSecurityException;
import com.mongodb.MongoServerUnavailableException;
import com.mongodb.MongoStalePrimaryException;
import com.mongodb.ServerAddress;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import io.headwater.model.SourceException;
import io.headwater.model.SourceException.Kind;
import io.headwater.mongodb.client.MongoErrors;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Errors that pass by themselves are retried, and others are not. */
class TransientErrorsIT {
    private final Capture capture = new Capture();

    @AfterEach
    void close() {
        capture.admin("{configureFailPoint: 'failCommand', mode: 'off'}");
        capture.close();
    }

    @Test
    void theTaskOutlastsEachTransientCodeAndLabel() {
        capture.start("mongodb.uri", capture.mongo.uri() + "&appName=" + capture.name, "start.from", "now");
        List<String> faults = Stream.concat(
                        Stream.of(50, 70, 280, 406, 407, 412, 433, 449, 450, 453, 91331, 10045600)
                                .map(code -> "errorCode: " + code),
                        Stream.of("RetryableError", "SystemOverloadedError")
                                .map(label -> "errorCode: 8, errorLabels: ['" + label + "']"))
                .toList();
        for (int i = 0; i < faults.size(); i++) {
            int entered = failNextGetMore(faults.get(i));
            // A getMore that was already waiting can bring the first row, but not the second.
            for (int rows = 2 * i + 1; rows <= 2 * i + 2; rows++) {
                int expected = rows;
                capture.collection("rows").insertOne(bson("{}"));
                capture.connector.await("a row after " + faults.get(i), () -> capture.count("rows", "c") == expected);
            }
            assertThat(capture.admin("{configureFailPoint: 'failCommand', mode: 'off'}")
                            .getNumber("count")
                            .intValue())
                    .as(faults.get(i))
                    .isGreaterThan(entered);
        }

        failNextGetMore("errorCode: 8");
        assertThat(capture.connector.awaitFailure()).contains("refused a read with error 8");
    }

    /** Returns how often the fail point had fired before. */
    private int failNextGetMore(String fault) {
        return capture.admin("{configureFailPoint: 'failCommand', mode: {times: 1}, data: {appName: '" + capture.name
                        + "', failCommands: ['getMore'], " + fault + "}}")
                .getNumber("count")
                .intValue();
    }

    @Test
    void aTokenThatCannotBeFetchedIsAnOutageAndOneThatIsRefusedIsNot() {
        MongoCredential.OidcCallback unreachable = context -> {
            throw new MongoClientException("hunter2", new IOException("503"));
        };
        MongoClientSettings settings = MongoClientSettings.builder()
                .applyConnectionString(new ConnectionString(capture.mongo.uri()))
                .credential(MongoCredential.createOidcCredential(null)
                        .withMechanismProperty(MongoCredential.OIDC_CALLBACK_KEY, unreachable))
                .build();
        try (MongoClient client = MongoClients.create(settings)) {
            SourceException meaning = MongoErrors.classify(
                    catchRuntimeException(() -> client.getDatabase("admin").runCommand(bson("{ping: 1}"))));
            assertThat(meaning.kind()).isEqualTo(Kind.OUTAGE);
            assertThat(meaning.getMessage()).contains("could not be fetched").doesNotContain("hunter2");
        }

        // The community server has no MONGODB-AWS, so these errors are built as the driver builds them.
        MongoCredential aws = MongoCredential.createAwsCredential("id", "secret".toCharArray());
        MongoCommandException refusal = new MongoCommandException(bson("{ok: 0, code: 18}"), new ServerAddress());
        assertThat(Stream.of(
                                new MongoSecurityException(aws, "", new MongoClientException("", new IOException())),
                                new MongoServerUnavailableException(""),
                                new MongoStalePrimaryException(""),
                                new MongoSecurityException(aws, "", refusal))
                        .map(error -> MongoErrors.classify(error).kind()))
                .containsExactly(Kind.OUTAGE, Kind.OUTAGE, Kind.OUTAGE, Kind.FATAL);
    }
}
