package io.headwater.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.ConnectionString;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.mongodb.config.MongoConfig;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Connection strings and certificates that are refused before anything connects. */
class MongoConnectionConfigTest {
    private static final String URI = "mongodb://127.0.0.1:1/?";

    private static Map<String, String> config(String uri) {
        return Capture.settings("mongodb.uri", uri, "topic.prefix", "shop");
    }

    private static void assertRefused(Map<String, String> config, String setting, String fix) {
        List<ConfigValue> refused = new MongoDbSourceConnector()
                .validate(config).configValues().stream()
                        .filter(result -> !result.errorMessages().isEmpty())
                        .toList();
        assertThat(refused).extracting(ConfigValue::name).containsExactly(setting);
        assertThat(refused.get(0).errorMessages().toString()).contains(fix).doesNotContainIgnoringCase("hunter");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            127.0.0.1:1/?tlsAllowInvalidCertificates=true          | "tlsAllowInvalidCertificates"
            127.0.0.1:1/?w=1;readPreferance=secondary              | "readPreferance"
            127.0.0.1:1/?sslPEMKeyPassword=hunter2                 | "sslPEMKeyPassword"
            127.0.0.1:1/?tls=ture                                  | true or false
            127.0.0.1:1/?tlsCertificateKeyFilePassword=a&hunter=2  | option number 2
            127.0.0.1:1/?tlsCertificateKeyFilePassword=hunter%2    | percent-encode
            localhost:1?hunter=2@127.0.0.1:1                       | percent-encode
            127.0.0.1:1/?tlsCAFile=/no/such.pem                    | every worker
            127.0.0.1:1/?tls=false&tlsCAFile=/no/such.pem          | turns TLS off
            """)
    void anOptionThatWouldBeIgnoredIsRefusedWithoutQuotingASecret(String rest, String fix) {
        assertRefused(config("mongodb://" + rest), "mongodb.uri", fix);
    }

    @Test
    void everyOptionOfTheDriverIsAccepted() throws ReflectiveOperationException {
        Field known = ConnectionString.class.getDeclaredField("ALL_KEYS");
        known.setAccessible(true);
        assertThat((Set<?>) known.get(null)).isNotEmpty().allSatisfy(name -> {
            List<ConfigValue> results = new MongoDbSourceConnector().config().validate(config(URI + name + "=1&"));
            assertThat(results.stream().map(ConfigValue::errorMessages).toList().toString())
                    .doesNotContain("would ignore");
        });
    }

    @Test
    void theDriverIsNotGivenTheShellsOptions() {
        MongoConfig config = new MongoConfig(ConnectorConfigs.parse(
                new MongoType(),
                config(URI + "retryWrites=true&TLSCAFILE=a&w=majority&tlsCertificateKeyFilePassword=b")));

        assertThat(config.uri.connectionString().getConnectionString()).isEqualTo(URI + "retryWrites=true&w=majority");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ca.file=rsa.key                                       | ca.file             | no PEM certificate
            ca.file=ca.crt truststore.file=trust.p12              | truststore.file     | Keep only one
            truststore.file=ca.crt                                | truststore.file     | no PKCS #12 or JKS
            truststore.file=trust.p12                             | truststore.file     | truststore.password
            truststore.file=trust.p12 truststore.password=hunter3 | truststore.password | missing or wrong
            keystore.file=client.jks keystore.password=hunter3    | keystore.password   | missing or wrong
            keystore.file=client.p12                              | keystore.password   | missing or wrong
            keystore.file=trust.p12 keystore.password=hunter2     | keystore.file       | no private key
            certificate.file=rsa.crt                              | certificate.file    | no PEM private key
            certificate.file=mismatched                           | certificate.file    | does not belong
            certificate.file=server.crt key.file=ec.key           | key.file            | does not belong
            certificate.file=rsa-aes                              | key.password        | missing or wrong
            certificate.file=rsa-des3 key.password=hunter3        | key.password        | missing or wrong
            certificate.file=ec-traditional key.password=hunter3  | key.password        | missing or wrong
            certificate.file=rsa-camellia key.password=hunter3    | certificate.file    | openssl pkcs8
            key.file=rsa.key                                      | key.file            | needs its certificate
            """)
    void aFileThatCannotBeUsedIsRefusedOnItsOwnSetting(String settings, String setting, String fix) {
        Map<String, String> config = config(URI);
        for (String given : settings.split(" ", -1)) {
            String[] pair = given.split("=", 2);
            config.put("mongodb.tls." + pair[0], pair[0].endsWith(".file") ? PrivateAuthority.file(pair[1]) : pair[1]);
        }
        assertRefused(config, "mongodb.tls." + setting, fix);
    }
}
