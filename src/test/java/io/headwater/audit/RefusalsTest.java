package io.headwater.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.Ports;
import io.headwater.rig.Scratch;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the audit cannot compare, it refuses before it connects to anything. */
class RefusalsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            updates=changes                   | a part of its row
            operations=create                 | leaves changes out
            key.fields=symbol                 | rows share keys
            transforms=unwrap                 | does not run
            connector.class=FileStreamSource  | one of Headwater's
            record.format=avro                | Use one of: typed, json
            record.format=json                | ByteArrayConverter
            mongodb.uri=${vault:db:uri}       | mongodb.uri has a placeholder
            mongodb.uri=${env:NOT_SET_AT_ALL} | mongodb.uri has a placeholder
            value.converter=com.example.Avro  | put its jars on CLASSPATH
            value.converter=StringConverter   | cannot be read back
            """)
    void settings(String setting, String reason) {
        String text = "connector.class=MongoDbSource\nmongodb.uri=mongodb://127.0.0.1:%d\ntopic.prefix=p\n%s"
                .formatted(Ports.free(), setting);

        assertThat(refusal(file("c.properties", text), "--bootstrap-server=" + Ports.HOST + ":" + Ports.free()))
                .contains(reason);
    }

    @Test
    void commandLines() {
        String broken = file("c.json", "{\"mongodb.uri\": hunter2}");

        String noBrokers = "connector.class=MongoDbSource\nmongodb.uri=mongodb://127.0.0.1:%d\ntopic.prefix=p\n"
                .formatted(Ports.free());
        assertThat(refusal()).contains("one connector's config", "Usage");
        assertThat(refusal(file("c.properties", noBrokers)))
                .contains("Give --bootstrap-server", "kafka.bootstrap.servers");
        assertThat(refusal(file("c.properties", noBrokers + "kafka.ssl.truststore.location=${vault:store}")))
                .contains("kafka.ssl.truststore.location has a placeholder");
        assertThat(refusal(broken, "--brokers", "x")).contains("no option --brokers");
        assertThat(refusal(broken, "--bootstrap-server")).contains("needs a value");
        assertThat(refusal(broken, "--bootstrap-server", "x", "--wait", "soon")).contains("--wait", "30s");
        assertThat(refusal(broken, "--bootstrap-server", "x"))
                .contains("is not JSON")
                .doesNotContain("hunter2");
        assertThat(refusal(broken + ".absent", "--bootstrap-server", "x")).contains("could not be read", ".absent");
    }

    private static String file(String name, String text) {
        return Scratch.write(Scratch.folder("audit").resolve(name), text).toString();
    }

    private static String refusal(String... arguments) {
        ByteArrayOutputStream said = new ByteArrayOutputStream();
        PrintStream out = new PrintStream(said, true, UTF_8);
        assertThat(AuditCommand.run(List.of(arguments), out, out)).isEqualTo(2);
        return said.toString(UTF_8);
    }
}
