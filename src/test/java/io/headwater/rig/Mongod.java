package io.headwater.rig;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.bson.Document;

/** One real {@code mongod} or {@code mongos} process. {@link MongoSpec} joins them into deployments. */
public final class Mongod implements AutoCloseable {
    private static final String LAUNCHER =
            Path.of("src/test/sh/mongodb").toAbsolutePath().toString();
    private static boolean installed;

    private final int port = Ports.free();
    private final Path folder = Scratch.folder("mongodb");
    private final boolean tls;
    private final Program program;

    Mongod(String binary, List<String> arguments) {
        install();
        tls = arguments.contains("--tlsMode");
        List<String> command = new ArrayList<>(List.of(LAUNCHER, binary, "--port", Integer.toString(port)));
        command.addAll(List.of("--bind_ip", Ports.HOST, "--nounixsocket"));
        command.addAll(List.of("--setParameter", "enableTestCommands=1"));
        command.addAll(List.of("--setParameter", "diagnosticDataCollectionEnabled=false"));
        if (binary.equals("mongod")) {
            // With the least cache, the server can refuse to write a document of 16 MB with its pre-image.
            command.addAll(List.of("--dbpath", folder.toString(), "--wiredTigerCacheSizeGB", "1"));
            command.addAll(List.of("--setParameter", "shutdownTimeoutMillisForSignaledShutdown=0"));
        }
        command.addAll(arguments);
        program = Program.start(binary, command);
    }

    public int port() {
        return port;
    }

    public String address() {
        return Ports.HOST + ":" + port;
    }

    /** A new client of this process alone, without credentials, for the caller to close. */
    public MongoClient connect() {
        return MongoClients.create(MongoDeployment.settings(
                "mongodb://" + address() + "/?directConnection=true" + (tls ? "&tls=true" : "")));
    }

    public boolean isPrimary() {
        return program.isAlive() && command(new Document("hello", 1)).getBoolean("isWritablePrimary");
    }

    /** SIGTERM. */
    public void stop() {
        program.stop();
    }

    /** SIGKILL. */
    public void kill() {
        program.kill();
    }

    /** Kills it if it runs, and brings it back on the same port with the same data. */
    public void restart() {
        program.kill();
        program.start();
        awaitReady();
    }

    public Program program() {
        return program;
    }

    @Override
    public void close() {
        program.close();
        Scratch.delete(folder);
    }

    void awaitReady() {
        program.await("serve", () -> Ports.isListening(port) && command(new Document("ping", 1)) != null);
    }

    Document command(Document command) {
        try (MongoClient client = connect()) {
            return client.getDatabase("admin").runCommand(command);
        }
    }

    private static synchronized void install() {
        if (!installed) {
            try {
                Program.run("MongoDB's installer", List.of(LAUNCHER, "install"));
            } catch (IllegalStateException e) {
                throw Requirements.unmet(
                        e.getMessage().lines().reduce((a, last) -> last).orElseThrow());
            }
            installed = true;
        }
    }
}
