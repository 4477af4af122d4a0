package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static io.headwater.mongodb.PrivateAuthority.PASSWORD;
import static io.headwater.mongodb.PrivateAuthority.STORE_PASSWORD;
import static io.headwater.mongodb.PrivateAuthority.file;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Stack;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** X.509 sign-in on a real mongod, whose authority the worker's JVM does not trust. */
@Tag("slow")
class MongoTlsIT {
    private static final String CA = "mongodb.tls.ca.file";
    private static final String CERTIFICATE = "mongodb.tls.certificate.file";

    private static MongoDeployment mongo;
    private static String uri;

    @BeforeAll
    static void start() {
        // The test's own client connects without TLS. X.509 can't, so a connector that signs in has used it.
        mongo = MongoDeployment.own()
                .arguments(
                        "--tlsMode=allowTLS", "--tlsCertificateKeyFile", file("server"), "--tlsCAFile", file("ca.crt"))
                .replicaSet(1);
        uri = mongo.uri() + "&authMechanism=MONGODB-X509";
        createUser(PrivateAuthority.CLIENT);
    }

    @AfterAll
    static void stop() {
        if (mongo != null) {
            mongo.close();
        }
    }

    private static void createUser(String subject) {
        mongo.client().getDatabase("$external").runCommand(bson("{createUser: '" + subject + "', roles: []}"));
    }

    private static Map<String, List<String>> validate(String options, String... settings) {
        Map<String, String> config = new Capture(mongo).config(settings);
        config.put("mongodb.uri", uri + options);
        return Stack.exactlyOnce().validate(config);
    }

    @Test
    void everyFormOfKeySignsIn() {
        for (String form : Stream.concat(PrivateAuthority.PLAIN.stream(), PrivateAuthority.ENCRYPTED.stream())
                .toList()) {
            assertThat(validate("", CA, file("ca.crt"), CERTIFICATE, file(form), "mongodb.tls.key.password", PASSWORD))
                    .as(form)
                    .isEmpty();
        }
        assertThat(validate(
                        "", CA, file("ca.crt"), CERTIFICATE, file("ec.crt"), "mongodb.tls.key.file", file("ec.key")))
                .isEmpty();
        for (String store : List.of("client.p12", "client.jks")) {
            assertThat(validate(
                            "",
                            "mongodb.tls.truststore.file",
                            file("trust.p12"),
                            "mongodb.tls.truststore.password",
                            STORE_PASSWORD,
                            "mongodb.tls.keystore.file",
                            file(store),
                            "mongodb.tls.keystore.password",
                            STORE_PASSWORD))
                    .as(store)
                    .isEmpty();
        }
    }

    @Test
    void theShellsOptionsWork() {
        assertThat(validate("&tls=true&tlsCAFile=" + file("ca.crt") + "&tlsCertificateKeyFile="
                        + URLEncoder.encode(file("rsa-aes"), UTF_8) + "&tlsCertificateKeyFilePassword=hunter2+%C3%A9"))
                .isEmpty();
    }

    @Test
    void eachFailureNamesItsFix() {
        String quick = "&serverSelectionTimeoutMS=3000";
        assertThat(validate(quick, CERTIFICATE, file("rsa-pkcs8")).toString()).contains("TLS failed", CA);
        assertThat(validate(quick, CA, file("ca.crt")).toString()).contains("cannot be reached", "client certificate");
        assertThat(validate("", CA, file("ca.crt"), CERTIFICATE, file("server")).toString())
                .contains("refused the credentials", "$external");
    }

    @Test
    void aConnectorStreamsAndTakesUpARenewedCertificate() throws IOException {
        Path current = Files.copy(Path.of(file("rsa-pkcs1")), Path.of(file("current")));
        try (Capture capture = new Capture(mongo)) {
            MongoCollection<BsonDocument> rows = capture.fill("rows", 3);
            capture.start(
                    "mongodb.uri", uri + "&maxLifeTimeMS=2000", CA, file("ca.crt"), CERTIFICATE, current.toString());
            capture.assertTopicsEqual("rows");

            createUser(PrivateAuthority.RENEWED);
            Files.move(
                    Files.copy(Path.of(file("renewed")), Path.of(file("next"))),
                    current,
                    StandardCopyOption.ATOMIC_MOVE);
            capture.connector.await(
                    "a sign-in with the renewed certificate",
                    () -> mongo.processes()
                            .get(0)
                            .program()
                            .log()
                            .lines()
                            .anyMatch(line -> line.contains("Successfully authenticated")
                                    && line.contains(PrivateAuthority.RENEWED)));
            rows.updateOne(bson("{_id: 1}"), bson("{$set: {a: 1}}"));
            capture.assertTopicsEqual("rows");
        }
    }
}
