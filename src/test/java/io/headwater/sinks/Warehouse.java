package io.headwater.sinks;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.rig.Artifacts;
import io.headwater.rig.ConnectorFile;
import io.headwater.rig.Plugins;
import io.headwater.rig.Ports;
import io.headwater.rig.Program;
import io.headwater.rig.Rest;
import io.headwater.rig.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Iceberg tables on local disk, which are read through the manual's own query. */
final class Warehouse implements AutoCloseable {
    private static final String[] ICEBERG = {
        "org.apache.iceberg:iceberg-kafka-connect:1.12.0",
        "org.apache.iceberg:iceberg-kafka-connect-transforms:1.12.0",
        "org.apache.iceberg:iceberg-parquet:1.12.0",
        "org.apache.iceberg:iceberg-orc:1.12.0",
        "org.apache.hadoop:hadoop-client-api:3.4.1",
        "org.apache.hadoop:hadoop-client-runtime:3.4.1"
    };

    private final Path folder = Scratch.folder("warehouse");
    private final int port = Ports.free();
    private final Rest tables = new Rest("http://" + Ports.HOST + ":" + port);
    private final Program server;

    Warehouse() throws IOException {
        String query = Files.readString(Path.of("docs", "sinks.md"))
                .replaceFirst("(?s).*?## Iceberg.*?```sql(.*?)```.*", "$1");
        String classpath = Artifacts.classpath(ICEBERG)
                + File.pathSeparator
                + Artifacts.classpath("org.duckdb:duckdb_jdbc:1.4.4.0");
        server = Program.start(
                "tables",
                Program.java(
                        List.of("-XX:TieredStopAtLevel=1", "-Xmx256m", "--source", "17"),
                        classpath,
                        "src/test/resources/sinks/TableServer.source",
                        Integer.toString(port),
                        query));
    }

    /** The sink uses a class that Kafka 4.4 no longer has, and finds it in an older client. */
    static Path plugin() throws IOException {
        Path entry = Plugins.fromMaven(ICEBERG);
        Path client = Artifacts.resolve("org.apache.kafka:kafka-clients:3.9.0").get(0);
        Files.copy(client, entry.resolve("plugin").resolve(client.getFileName()));
        return entry;
    }

    /** The sink writes here, commits often, and does not wait long for what a killed worker left open. */
    ConnectorFile receive(ConnectorFile sink) {
        return sink.with(Map.of(
                "iceberg.catalog.warehouse", folder.toUri().toString(),
                "iceberg.control.commit.interval-ms", "1000",
                "iceberg.control.commit.timeout-ms", "3000",
                "iceberg.kafka.session.timeout.ms", "6000",
                "iceberg.kafka.heartbeat.interval.ms", "500",
                "iceberg.kafka.transaction.timeout.ms", "10000"));
    }

    List<JsonNode> rows(String topic) {
        server.await("listen", () -> Ports.isListening(port));
        String table = topic.substring(topic.indexOf('.')).replace('.', '/');
        return tables.get(folder + table).valueStream().toList();
    }

    @Override
    public void close() {
        server.close();
    }
}
