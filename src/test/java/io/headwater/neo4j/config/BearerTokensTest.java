package io.headwater.neo4j.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.neo4j.Neo4jType;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.neo4j.driver.AuthToken;
import org.neo4j.driver.AuthTokens;
import org.neo4j.driver.exceptions.TokenExpiredException;

class BearerTokensTest {
    private final AtomicLong nanos = new AtomicLong();

    @Test
    void aFileIsReadAgainAndMustHoldAToken(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("token"), "eyJa.first.s\n");
        BearerTokens tokens = tokens(Map.of(BearerTokens.FILE, file.toString()));
        assertThat(token(tokens)).isEqualTo(AuthTokens.bearer("eyJa.first.s"));

        Files.writeString(file, "eyJa.second.s");
        nanos.addAndGet(Duration.ofMinutes(1).toNanos());
        assertThat(token(tokens)).isEqualTo(AuthTokens.bearer("eyJa.second.s"));

        Files.writeString(file, "password=hunter2");
        nanos.addAndGet(Duration.ofMinutes(1).toNanos());
        assertThatThrownBy(() -> token(tokens))
                .hasMessageContaining("no JSON web token")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aProvidersTokenIsRenewedAtHalfItsLifeAndWhenTheServerCallsItExpired() throws IOException {
        List<String> forms = new CopyOnWriteArrayList<>();
        HttpServer provider = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        provider.createContext("/token", exchange -> {
            forms.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            byte[] answer = ("{\"access_token\": \"t" + forms.size() + "\", \"expires_in\": 600}").getBytes(UTF_8);
            exchange.sendResponseHeaders(forms.size() == 4 ? 503 : 200, answer.length);
            exchange.getResponseBody().write(answer);
            exchange.close();
        });
        provider.start();
        try {
            BearerTokens tokens = tokens(Map.of(
                    BearerTokens.URL,
                    "http://127.0.0.1:" + provider.getAddress().getPort() + "/token",
                    BearerTokens.CLIENT_ID,
                    "me",
                    BearerTokens.CLIENT_SECRET,
                    "a&b"));
            assertThat(token(tokens)).isEqualTo(AuthTokens.bearer("t1"));
            nanos.addAndGet(Duration.ofSeconds(299).toNanos());
            assertThat(token(tokens)).isEqualTo(AuthTokens.bearer("t1"));
            nanos.addAndGet(Duration.ofSeconds(2).toNanos());
            assertThat(token(tokens)).isEqualTo(AuthTokens.bearer("t2"));

            assertThat(tokens.handleSecurityException(token(tokens), new TokenExpiredException("code", "")))
                    .isTrue();
            assertThat(token(tokens)).isEqualTo(AuthTokens.bearer("t3"));

            nanos.addAndGet(Duration.ofHours(1).toNanos());
            assertThatThrownBy(() -> token(tokens)).hasMessageContaining("answered 503");
            assertThat(token(tokens)).isEqualTo(AuthTokens.bearer("t5"));
            assertThat(forms).containsOnly("grant_type=client_credentials&client_id=me&client_secret=a%26b");
        } finally {
            provider.stop(0);
        }
    }

    private BearerTokens tokens(Map<String, String> own) {
        Map<String, String> config = new HashMap<>(own);
        config.putAll(Map.of("neo4j.uri", "bolt://127.0.0.1", "topic.prefix", "p"));
        HeadwaterConfig settings = ConnectorConfigs.parse(new Neo4jType(), config);
        assertThat(new Neo4jConnectionConfig(settings).problems()).isEmpty();
        return new BearerTokens(settings, nanos::get);
    }

    private static AuthToken token(BearerTokens tokens) {
        return tokens.getToken().toCompletableFuture().join();
    }
}
