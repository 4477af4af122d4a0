package io.headwater.mongodb.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchRuntimeException;

import com.mongodb.MongoClientSettings;
import com.mongodb.MongoCredential;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.sun.net.httpserver.HttpServer;
import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Dialect;
import io.headwater.model.SourceException;
import io.headwater.mongodb.MongoDbSourceConnector;
import io.headwater.mongodb.config.MongoConfig;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.MongoProxy;
import io.headwater.rig.Ports;
import io.headwater.rig.Scratch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.bson.BsonBinary;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The real driver, against loopback mocks of STS and of the server's half of MONGODB-AWS, which the community server
 * lacks. Left to itself the driver would ask a cloud's metadata address, so only {@link #signIn} may connect.
 */
class AwsWebIdentityIT {
    private final Path token = Scratch.write(Scratch.folder("aws").resolve("token"), "hunter2.first\n");
    private final MongoProxy mongo = new MongoProxy(MongoDeployment.shared());
    private final List<String> asked = new CopyOnWriteArrayList<>();
    private final List<BsonDocument> proofs = new CopyOnWriteArrayList<>();
    private final AtomicLong nanos = new AtomicLong();
    private volatile int status = 200;
    private HttpServer sts;
    private AwsWebIdentity identity;

    @BeforeEach
    void start() throws IOException {
        sts = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        sts.createContext("/", exchange -> {
            asked.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write("""
                    {"AssumeRoleWithWebIdentityResponse": {"AssumeRoleWithWebIdentityResult": {"Credentials":
                      {"AccessKeyId": "KEY%1$d", "SecretAccessKey": "hunter2", "SessionToken": "session%1$d"}}}}""".formatted(asked.size()).getBytes(UTF_8));
            exchange.close();
        });
        sts.start();
        identity = new AwsWebIdentity(
                Map.of(
                        "AWS_WEB_IDENTITY_TOKEN_FILE",
                        token.toString(),
                        "AWS_ROLE_ARN",
                        "arn:aws:iam::1:role/reader",
                        "AWS_ENDPOINT_URL_STS",
                        "http://" + Ports.HOST + ":" + sts.getAddress().getPort()),
                nanos::get);
        mongo.answer(this::sasl);
    }

    @AfterEach
    void stop() throws IOException {
        sts.stop(0);
        mongo.close();
    }

    private BsonDocument sasl(BsonDocument command) {
        if (!command.getFirstKey().startsWith("sasl")) {
            return null;
        }
        BsonDocument payload = new RawBsonDocument(command.getBinary("payload").getData());
        if (command.containsKey("saslContinue")) {
            proofs.add(payload);
            return BsonDocument.parse("{ok: 1, conversationId: 1, done: true}")
                    .append("payload", new BsonBinary(new byte[0]));
        }
        // The host is only signed, never asked.
        BsonDocument challenge = BsonDocument.parse("{h: 'localhost'}")
                .append("s", new BsonBinary(Arrays.copyOf(payload.getBinary("r").getData(), 64)));
        ByteBuffer bytes = new RawBsonDocument(challenge, new BsonDocumentCodec())
                .getByteBuffer()
                .asNIO();
        return BsonDocument.parse("{ok: 1, conversationId: 1, done: false}")
                .append(
                        "payload",
                        new BsonBinary(ByteBuffer.allocate(bytes.remaining())
                                .put(bytes)
                                .array()));
    }

    private void signIn() {
        MongoConfig config = new MongoConfig(new HeadwaterConfig(
                new MongoDbSourceConnector().config(),
                new Dialect("mongodb", List.of(), List.of(), List.of(), false),
                settings -> Set.of(),
                Map.of("mongodb.uri", mongo.uri() + "&authMechanism=MONGODB-AWS", "topic.prefix", "p")));
        MongoClientSettings settings = new DriverSettings(config).forClient(Duration.ofSeconds(30), identity);
        // With a provider the driver never looks for credentials itself, even if the provider fails.
        assertThat(settings.getCredential()
                        .<Object>getMechanismProperty(MongoCredential.AWS_CREDENTIAL_PROVIDER_KEY, null))
                .isSameAs(identity);
        assertThat(identity.endpoint()).startsWith("http://" + Ports.HOST + ":");
        try (MongoClient client = MongoClients.create(settings)) {
            client.getDatabase("admin").runCommand(BsonDocument.parse("{ping: 1}"));
        }
    }

    private SourceException failure() {
        SourceException meaning = SourceException.of(catchRuntimeException(this::signIn), MongoErrors::classify);
        assertThat(meaning.getMessage()).doesNotContain("hunter2");
        return meaning;
    }

    @Test
    void theTokenIsTradedOnceAndAgainBeforeTheCredentialsExpire() {
        signIn();
        signIn();
        assertThat(asked)
                .singleElement()
                .asString()
                .contains("Action=AssumeRoleWithWebIdentity", "role%2Freader")
                .endsWith("=hunter2.first");

        Scratch.write(token, "hunter2.second");
        nanos.addAndGet(Duration.ofMinutes(14).toNanos());
        signIn();

        assertThat(asked.get(1)).endsWith("=hunter2.second");
        assertThat(proofs)
                .extracting(proof -> proof.getString("t").getValue())
                .containsExactly("session1", "session1", "session2");
        assertThat(proofs.get(2).getString("a").getValue()).contains("Credential=KEY2/");
    }

    @Test
    void anOutageOfStsIsRetriedAndItsRefusalIsNot() {
        status = 503;
        assertThat(failure().kind()).isEqualTo(SourceException.Kind.OUTAGE);
        status = 403;
        assertThat(failure())
                .hasMessageContaining("trust policy")
                .extracting(SourceException::kind)
                .isEqualTo(SourceException.Kind.FATAL);
    }

    @Test
    void theEnvironmentChoosesAsInAwssOwnTools() {
        assertThat(new AwsWebIdentity(Map.of("AWS_REGION", "eu-west-1"), nanos::get).endpoint())
                .isEqualTo("https://sts.eu-west-1.amazonaws.com");
        assertThat(new AwsWebIdentity(Map.of("AWS_WEB_IDENTITY_TOKEN_FILE", "a", "AWS_ACCESS_KEY_ID", "b"), nanos::get)
                        .isConfigured())
                .isFalse();
    }
}
