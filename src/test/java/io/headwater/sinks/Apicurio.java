package io.headwater.sinks;

import io.headwater.rig.Artifacts;
import io.headwater.rig.ConnectorFile;
import io.headwater.rig.Plugins;
import io.headwater.rig.Ports;
import io.headwater.rig.Program;
import io.headwater.rig.Rest;
import io.headwater.rig.Scratch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.storage.Converter;

/** Apicurio's registry, in memory. */
final class Apicurio implements AutoCloseable {
    static final String CONVERTERS = "io.apicurio:apicurio-registry-utils-converter:2.6.13.Final";
    private static final String VERSION = "2.3.1.Final";

    private final int port = Ports.free();
    private final Rest api = new Rest("http://" + Ports.HOST + ":" + port + "/apis/registry/v2");
    private final Program server;

    Apicurio() {
        Path folder = Scratch.folder("apicurio");
        Path archive = Artifacts.file("io.apicurio:apicurio-registry-app:" + VERSION + ":tar.gz:all");
        Program.run("tar", List.of("tar", "xzf", archive.toString(), "-C", folder.toString()));
        List<String> options = new ArrayList<>(Program.QUICK_JVM);
        options.addAll(List.of("-Xmx384m", "-Dquarkus.http.host=" + Ports.HOST, "-Dquarkus.http.port=" + port));
        String runner = folder.resolve("apicurio-registry-app-" + VERSION + "-runner.jar")
                .toString();
        server = Program.start("apicurio", Program.java(options, runner, "-jar", runner));
    }

    /** Its Avro converter, with the manifest that it lacks and that {@code plugin.discovery=service_load} needs. */
    static Path plugin() {
        return Plugins.withManifest(
                Plugins.fromMaven(CONVERTERS), Converter.class, "io.apicurio.registry.utils.converter.AvroConverter");
    }

    /** From now on it refuses any schema that breaks this rule. */
    void enforce(String compatibility) {
        server.await("answer", () -> api.get("/admin/rules").isArray());
        api.call("POST", "/admin/rules", Map.of("type", "COMPATIBILITY", "config", compatibility));
    }

    /** Has a file's converters use this registry. */
    ConnectorFile serve(ConnectorFile file) {
        Map<String, String> config = new HashMap<>(file.config());
        config.replaceAll((setting, value) -> setting.endsWith(".apicurio.registry.url") ? api.url() : value);
        return file.with(config);
    }

    int versions(String artifact) {
        return api.get("/groups/default/artifacts/" + artifact + "/versions")
                .path("count")
                .asInt();
    }

    void register(String artifact, Object schema) {
        api.attempt("POST", "/groups/default/artifacts/" + artifact + "/versions", schema);
    }

    @Override
    public void close() {
        server.close();
    }
}
