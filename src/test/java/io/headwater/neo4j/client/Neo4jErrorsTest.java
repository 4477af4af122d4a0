package io.headwater.neo4j.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.model.SourceException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.neo4j.driver.exceptions.DatabaseException;
import org.neo4j.driver.exceptions.SecurityRetryableException;
import org.neo4j.driver.exceptions.TokenExpiredException;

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

    private static SourceException.Kind kind(RuntimeException error) {
        return Neo4jErrors.diagnose(error).meaning().kind();
    }
}
