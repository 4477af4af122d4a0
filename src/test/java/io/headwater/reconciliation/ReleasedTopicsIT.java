package io.headwater.reconciliation;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.Artifacts;
import io.headwater.rig.Connector;
import io.headwater.rig.Plugins;
import io.headwater.rig.Ports;
import io.headwater.rig.Program;
import io.headwater.rig.Rest;
import io.headwater.rig.Scratch;
import io.headwater.rig.Stack;
import io.headwater.rig.Worker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Topics that version 0.2.1 wrote are reconciled too. Its records are today's without the row header. */
@Tag("slow")
class ReleasedTopicsIT {
    static final List<String> NO_ROW_HEADER = List.of(
            "kafka.bootstrap.servers=",
            "transforms=header",
            "transforms.header.type=org.apache.kafka.connect.transforms.DropHeaders",
            "transforms.header.headers=headwater.row");

    private static final String JSON = "org.apache.kafka.connect.json.JsonConverter";
    private static final String AVRO = "io.apicurio.registry.utils.converter.AvroConverter";

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void underJsonConverter(boolean schemas) {
        upgradeThenDropAndSweep(Stack.atLeastOnce(), converters(JSON, "schemas.enable=" + schemas));
    }

    @Test
    void asFlatRows() {
        upgradeThenDropAndSweep(Stack.atLeastOnce(), List.of("record.shape=row"));
    }

    @Test
    void underApicuriosAvro() throws IOException {
        int port = Ports.free();
        String url = "http://" + Ports.HOST + ":" + port + "/apis/registry/v2";
        try (Program registry = startRegistry(port);
                Worker worker =
                        Worker.on(Stack.broker()).plugin(avroConverter()).start()) {
            registry.await(
                    "serve",
                    () -> new Rest(url).get("/groups/default/artifacts").has("count"));
            upgradeThenDropAndSweep(
                    worker, converters(AVRO, "apicurio.registry.url=" + url, "apicurio.registry.auto-register=true"));
        }
    }

    private static void upgradeThenDropAndSweep(Worker worker, List<String> settings) {
        try (Shop shop = new Shop()) {
            shop.insert("dropped", 1, 2);
            shop.insert("swept", 3, 4, 5);
            Connector connector = shop.start(worker, Shop.join(settings, Shop.join(NO_ROW_HEADER)));
            shop.awaitLive(connector, shop.topic("dropped"), 1, 2);
            shop.awaitLive(connector, shop.topic("swept"), 3, 4, 5);
            Shop.awaitIdle(connector);
            connector.stop();
            assertThat(shop.messages(shop.topic("swept")))
                    .noneMatch(row -> row.headers().containsKey("headwater.row"));

            connector.update(shop.config(Shop.join(settings)));
            connector.resume();
            shop.table("dropped").drop();
            shop.awaitLive(connector, shop.topic("dropped"));
            shop.deleteUnseen(connector, "swept", 4);
            shop.awaitLive(connector, shop.topic("swept"), 3, 5);
            Shop.awaitIdle(connector);
        }
    }

    private static List<String> converters(String type, String... options) {
        return Stream.of("key.converter", "value.converter")
                .flatMap(converter -> Stream.concat(
                        Stream.of(converter + "=" + type), Stream.of(options).map(option -> converter + "." + option)))
                .toList();
    }

    /** The converter has no service manifest of its own, and the rig's workers scan for no plugin. */
    private static Path avroConverter() {
        Path entry = Plugins.fromMaven("io.apicurio:apicurio-registry-utils-converter:2.6.13.Final");
        return Plugins.withManifest(entry, Converter.class, AVRO);
    }

    private static Program startRegistry(int port) {
        Path folder = Scratch.folder("registry");
        Path archive = Artifacts.file("io.apicurio:apicurio-registry-app:2.3.1.Final:tar.gz:all");
        Program.run("tar", List.of("tar", "xzf", archive.toString(), "-C", folder.toString()));
        List<String> options = new ArrayList<>(Program.QUICK_JVM);
        options.addAll(List.of("-Dquarkus.http.host=" + Ports.HOST, "-Dquarkus.http.port=" + port));
        String jar =
                folder.resolve("apicurio-registry-app-2.3.1.Final-runner.jar").toString();
        return Program.start("registry", Program.java(options, jar, "io.quarkus.runner.GeneratedMain"));
    }
}
