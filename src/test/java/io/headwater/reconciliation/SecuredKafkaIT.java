package io.headwater.reconciliation;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.rig.Broker;
import io.headwater.rig.Connector;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Plugins;
import io.headwater.rig.Ports;
import io.headwater.rig.Scratch;
import io.headwater.rig.Stack;
import io.headwater.rig.TestCertificates;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.connect.transforms.Transformation;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A connector that reads its topics over SASL and TLS, as a user who may only READ and DESCRIBE them. */
@Tag("slow")
class SecuredKafkaIT {
    private static final String SECRET = "kafka-hunter2";
    private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required";
    private static final String JAAS = LOGIN + " username=\"reader\" password=\"" + SECRET + "\";";
    private static final String ADDRESS = Ports.HOST + ":" + Ports.free();

    private static Broker broker;
    private static Worker worker;

    private final Shop shop = new Shop(MongoDeployment.shared(), broker);

    /** The worker and the tests use the plain listener, where they may do anything. */
    @BeforeAll
    static void start() {
        broker = new Broker(
                        Map.of(
                                "listener.security.protocol.map",
                                        "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SECURED:SASL_SSL",
                                "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                                "super.users", "User:ANONYMOUS",
                                "sasl.enabled.mechanisms", "PLAIN",
                                "listener.name.secured.plain.sasl.jaas.config",
                                        LOGIN + " user_reader=\"" + SECRET + "\";",
                                "ssl.keystore.type", "PEM",
                                "ssl.keystore.location",
                                        TestCertificates.keyAndCertificatePem().toString()),
                        "SECURED://" + ADDRESS)
                .awaitReady();
        worker = Worker.on(broker)
                .exactlyOnce()
                .plugin(Plugins.of(Transformation.class, Tenant.class))
                .property("config.providers", "env")
                .property("config.providers.env.class", "org.apache.kafka.common.config.provider.EnvVarConfigProvider")
                .variable("KAFKA_JAAS", JAAS)
                .start();
    }

    @AfterEach
    void close() {
        shop.close();
        assertThat(worker.log().contains(SECRET)).isFalse();
    }

    @AfterAll
    static void stop() {
        worker.close();
        broker.close();
    }

    @Test
    void readAndDescribeAreEnoughAndTheSecretShowsNowhere() throws Exception {
        String topic = shop.topic("rows");
        shop.insert("rows", 1, 2, 3);
        grant(AclOperation.DESCRIBE);
        Connector connector = shop.start(worker, secured("kafka.sasl.jaas.config=${env:KAFKA_JAAS}"));
        String failure = connector.awaitFailure();
        assertThat(failure).contains("READ and DESCRIBE");

        grant(AclOperation.READ);
        Shop.revive(connector, Map.of());
        shop.awaitLive(connector, topic, 1, 2, 3);
        shop.deleteUnseen(connector, "rows", 2);
        shop.awaitLive(connector, topic, 1, 3);
        shop.table("rows").drop();
        shop.awaitLive(connector, topic);
        assertThat(failure + connector.offsets() + connector.taskConfigs() + shop.messages(shop.name + ".status"))
                .contains("${env:KAFKA_JAAS}")
                .doesNotContain(SECRET);
    }

    @Test
    void theyAreAlsoEnoughToSearchBehindAnUnknownTransform() throws Exception {
        shop.insert("rows", 1);
        grant(AclOperation.READ);
        Connector connector =
                shop.start(worker, secured("transforms=own", "transforms.own.type=" + Tenant.class.getName()));
        shop.awaitLive(connector, shop.topic("rows"), 1);
        connector.stop();
        shop.table("rows").drop();
        connector.resetOffsets();
        connector.resume();
        shop.awaitLive(connector, shop.topic("rows"));
    }

    @Test
    void validationReportsEachFaultOnItsOwnSetting() throws Exception {
        shop.insert("rows", 1);
        assertRefused("kafka.sasl.jaas.config=" + JAAS, "READ and DESCRIBE");
        grant(AclOperation.DESCRIBE);
        Wait.forThis("the grant")
                .until(() -> worker.validate(shop.config(secured())).isEmpty());

        assertRefused("kafka.sasl.jaas.config=" + JAAS.replace("reader", "nobody"), "refused the sign-in");
        assertRefused("kafka.sasl.jaas.config=" + LOGIN + " password " + SECRET + ";", "cannot be set up");
        assertRefused(
                "kafka.sasl.mechanism=SCRAM-SHA-512",
                "do not offer",
                "kafka.sasl.jaas.config=" + JAAS.replace("plain.Plain", "scram.Scram"));
        assertRefused("kafka.ssl.truststore.location=" + Scratch.folder("empty").resolve("ca.pem"), "cannot be opened");
        assertRefused("kafka.bootstrap.servers=" + Ports.HOST + ":" + Ports.free(), "does not answer");
    }

    @Test
    void anotherClusterWithTheSameTopicsDeletesNothing() throws Exception {
        String topic = shop.topic("rows");
        shop.insert("rows", 1, 2);
        Connector connector = shop.start(worker);
        shop.awaitLive(connector, topic, 1, 2);
        Shop.awaitIdle(connector);
        String other = Stack.broker().bootstrapServers();
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", other), new StringSerializer(), new StringSerializer())) {
            for (int i = 0; i < 1000; i++) {
                var unused = producer.send(new ProducerRecord<>(i == 0 ? topic : shop.name + ".status", "{}", "{}"));
            }
        }
        Shop.revive(connector, Map.of("kafka.bootstrap.servers", other));
        shop.table("rows").drop();
        assertThat(connector.awaitFailure()).contains("is not the cluster that the worker writes to");
        shop.assertNothingDeleted(topic);

        Shop.revive(connector, Map.of("kafka.bootstrap.servers", broker.bootstrapServers()));
        shop.awaitLive(connector, topic);
    }

    private void assertRefused(String setting, String phrase, String... others) {
        Map<String, String> config = shop.config(secured(Shop.join(List.of(others), setting, "name=validation")));
        JsonNode reply = worker.rest().call("PUT", "/connector-plugins/MongoDbSourceConnector/config/validate", config);
        assertThat(reply.toString().contains(SECRET)).isFalse();
        assertThat(reply.findValues("value").stream()
                        .filter(value -> !value.path("errors").isEmpty()))
                .singleElement()
                .satisfies(value -> {
                    assertThat(setting)
                            .as(value.toString())
                            .startsWith(value.path("name").asText() + "=");
                    assertThat(value.path("errors").toString()).contains(phrase);
                });
    }

    private static String[] secured(String... more) {
        return Shop.join(
                List.of(
                        "kafka.bootstrap.servers=" + ADDRESS,
                        "kafka.security.protocol=sasl_ssl",
                        "kafka.sasl.mechanism=plain",
                        "kafka.sasl.jaas.config=" + JAAS,
                        "kafka.ssl.truststore.type=PEM",
                        "kafka.ssl.truststore.location=" + TestCertificates.certificatePem()),
                more);
    }

    private void grant(AclOperation operation) throws Exception {
        AclBinding acl = new AclBinding(
                new ResourcePattern(ResourceType.TOPIC, shop.name + ".", PatternType.PREFIXED),
                new AccessControlEntry("User:reader", "*", operation, AclPermissionType.ALLOW));
        try (Admin admin = broker.admin()) {
            admin.createAcls(List.of(acl)).all().get();
            Wait.forThis("the broker to have the ACL")
                    .until(() ->
                            !admin.describeAcls(acl.toFilter()).values().get().isEmpty());
        }
    }
}
