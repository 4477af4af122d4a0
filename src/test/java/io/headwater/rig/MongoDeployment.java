package io.headwater.rig;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import java.util.List;
import java.util.Objects;

/** A running MongoDB with test commands on, so that it takes fail points. */
public final class MongoDeployment implements AutoCloseable {
    private static MongoDeployment shared;

    private final String uri;
    private final MongoClient client;
    private final List<Mongod> processes;
    private final Runnable shutdown;

    MongoDeployment(String uri, List<Mongod> processes, Runnable shutdown) {
        this.uri = uri;
        this.client = MongoClients.create(settings(uri));
        this.processes = processes;
        this.shutdown = shutdown;
    }

    /**
     * The replica set of one that the tests of a JVM share, in a container where Docker runs, unless
     * {@code MONGODB_VERSION} names a release. Tests keep to databases
     * of their own, turn their fail points off again, and don't close it.
     */
    public static synchronized MongoDeployment shared() {
        if (shared == null) {
            shared = System.getenv("MONGODB_VERSION") == null && Requirements.dockerRuns()
                    ? MongoContainer.start()
                    : own().replicaSet(1);
        }
        return shared;
    }

    /** As in {@code own().arguments("--oplogSize", "1").replicaSet(1)}. These always run as local processes. */
    public static MongoSpec own() {
        return new MongoSpec();
    }

    /** With the root user's credentials, where there are any. It ends in an option: add more with {@code &}. */
    public String uri() {
        return uri;
    }

    /** The port of the first server. */
    public int port() {
        return Integer.parseInt(new ConnectionString(uri).getHosts().get(0).replaceAll(".*:", ""));
    }

    /** For a client that is to reach the first server through this proxy alone. */
    public String uriThrough(Proxy proxy) {
        return "mongodb://" + Ports.HOST + ":" + proxy.port() + "/?directConnection=true";
    }

    /** Closed with the deployment. */
    public MongoClient client() {
        return client;
    }

    /** A replica set's members; or the router, the config server and then the shards. None for a container. */
    public List<Mongod> processes() {
        return processes;
    }

    /** Waits until a replica set has a primary. */
    public Mongod primary() {
        return Wait.forThis("a primary")
                .ignoreExceptions()
                .until(
                        () -> processes.stream()
                                .filter(Mongod::isPrimary)
                                .findFirst()
                                .orElse(null),
                        Objects::nonNull);
    }

    @Override
    public void close() {
        client.close();
        shutdown.run();
    }

    static MongoClientSettings settings(String uri) {
        MongoClientSettings.Builder settings =
                MongoClientSettings.builder().applyConnectionString(new ConnectionString(uri));
        if (uri.contains("tls=true")) {
            settings.applyToSslSettings(ssl -> ssl.context(TestCertificates.sslContext()));
        }
        return settings.build();
    }
}
