package io.headwater.neo4j.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.model.SourceException;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.neo4j.driver.exceptions.DatabaseException;
import org.neo4j.driver.exceptions.SecurityRetryableException;
import org.neo4j.driver.exceptions.TokenExpiredException;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** Errors that Community can't be made to give. */
class Neo4jErrorsTest {
    @ParameterizedTest
    @CsvSource({"52N39, OUTAGE", "52N38, POSITION_LOST", "50N42, POSITION_LOST"})
    void aScannerThatEndedSaysNothingOfThePosition(String status, SourceException.Kind kind) {
        assertThat(kind(new DatabaseException(
                        status, "", "Neo.DatabaseError.ChangeDataCapture.ScanFailure", "", Map.of(), null)))
                .isEqualTo(kind);
    }

    @Test
    void anExpiredTokenIsAnOutageOnlyIfItIsRenewed() {
        TokenExpiredException expired = new TokenExpiredException("Neo.ClientError.Security.TokenExpired", "");
        assertThat(kind(expired)).isEqualTo(SourceException.Kind.FATAL);
        assertThat(kind(new SecurityRetryableException(expired))).isEqualTo(SourceException.Kind.OUTAGE);
    }

    @Test
    void anErrorThatComesAfterItsReaderHasStoppedIsNotLogged() {
        new Neo4jConnection(null, "neo4j").forgetBookmarks();
        PrintStream usual = System.err;
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            Operators.onErrorDropped(new IllegalStateException("a quoted value"), Context.empty());
        } finally {
            System.setErr(usual);
        }
        assertThat(log.toString(UTF_8)).doesNotContain("a quoted value");
    }

    private static SourceException.Kind kind(RuntimeException error) {
        return Neo4jErrors.diagnose(error).meaning().kind();
    }
}
