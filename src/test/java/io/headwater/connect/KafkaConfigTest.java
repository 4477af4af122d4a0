package io.headwater.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.config.ReconcileConfig;
import io.headwater.connect.validation.ConfigValidator;
import io.headwater.mongodb.MongoDbSourceConnector;
import io.headwater.rig.Ports;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What validation says of the settings of reconciliation before it connects to anything. */
class KafkaConfigTest {
    private static final String NOWHERE = Ports.HOST + ":" + Ports.free();

    private final ConfigValidator validator = new ConfigValidator(new MongoDbSourceConnector().type());

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kafka.group.id=a                                    | kafka.group.id                  | takes only
            kafka.interceptor.classes=a.B                       | kafka.interceptor.classes       | takes only
            kafka.metric.reporters=a.B                          | kafka.metric.reporters          | takes only
            kafka.config.providers=file                         | kafka.config.providers          | takes only
            kafka.security.providers=a.B                        | kafka.security.providers        | takes only
            kafka.sasl.kerberos.kinit.cmd=kinit                 | kafka.sasl.kerberos.kinit.cmd   | takes only
            kafka.sasl.password=hunter2                         | kafka.sasl.password             | takes only
            KAFKA_SASL_JAAS_CONFIG=hunter2                      | KAFKA_SASL_JAAS_CONFIG          | nearest is kafka.sasl.jaas.config
            kafka.bootstrap.servers=;kafka.ssl.key.password=hunter2 | kafka.bootstrap.servers     | no effect without
            kafka.bootstrap.servers=localhost                   | kafka.bootstrap.servers         | host:port
            kafka.bootstrap.servers=,                           | kafka.bootstrap.servers         | host:port
            kafka.security.protocol=TLS                         | kafka.security.protocol         | SASL_SSL
            kafka.request.timeout.ms=soon                       | kafka.request.timeout.ms        | Not a number
            kafka.sasl.jaas.config=hunter2                      | kafka.security.protocol         | SASL_SSL or SASL_PLAINTEXT
            kafka.ssl.keystore.password=hunter2                 | kafka.security.protocol         | SSL or SASL_SSL
            kafka.sasl.jaas.config=a.JndiLoginModule hunter2    | kafka.sasl.jaas.config          | are refused
            kafka.security.protocol=SASL_SSL;kafka.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule hunter2 | kafka.sasl.mechanism | needs PLAIN
            reconcile.interval=1h;kafka.bootstrap.servers=      | reconcile.interval              | set kafka.bootstrap.servers
            reconcile.interval=1h;updates=changes               | reconcile.interval              | logs of changes
            reconcile.interval=1h;operations=create             | reconcile.interval              | logs of changes
            reconcile.interval=1h;key.fields=city               | reconcile.interval              | logs of changes
            reconcile.interval=1h;on.stale.rows=keep            | reconcile.interval              | remove on.stale.rows=keep
            on.drop=truncate;topic.creation.default.partitions=3 | on.drop                        | one partition
            header.converter=ByteArrayConverter                 | header.converter                | SimpleHeaderConverter
            """)
    void refuses(String settings, String blamed, String phrase) {
        var values = validator.validate(config(settings)).configValues();
        assertThat(values.stream().filter(value -> !value.errorMessages().isEmpty()))
                .singleElement()
                .satisfies(value -> {
                    assertThat(value.name()).isEqualTo(blamed);
                    assertThat(value.errorMessages()).singleElement().asString().contains(phrase);
                });
        assertThat(values.toString()).doesNotContain("hunter2");
    }

    @Test
    void takesSettingsAsPeopleAndFormsWriteThem() {
        Map<String, String> config = config("kafka.bootstrap.servers= SASL_SSL://" + NOWHERE + ", [::1]:1,"
                + ";kafka.security.protocol=sasl_ssl ;kafka.sasl.mechanism=plain;kafka.ssl.keystore.location="
                + ";kafka.ssl.endpoint.identification.algorithm=;reconcile.interval=OFF;updates=changes");
        assertThat(new ReconcileConfig(validator.settings(config)).kafkaConnection())
                .isEqualTo(Map.of(
                        "bootstrap.servers", List.of("SASL_SSL://" + NOWHERE, "[::1]:1"),
                        "security.protocol", "sasl_ssl ",
                        "sasl.mechanism", "PLAIN",
                        "ssl.endpoint.identification.algorithm", ""));
    }

    private static Map<String, String> config(String settings) {
        Map<String, String> config = new HashMap<>(Map.of(
                "mongodb.uri", "mongodb://" + NOWHERE, "topic.prefix", "shop", "kafka.bootstrap.servers", NOWHERE));
        Stream.of(settings.split(";", -1))
                .map(setting -> setting.split("=", 2))
                .forEach(parts -> config.put(parts[0], parts[1]));
        return config;
    }
}
