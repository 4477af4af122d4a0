package io.headwater.mongodb.client;

import com.mongodb.MongoClientSettings;
import com.mongodb.MongoDriverInformation;
import com.mongodb.MongoException;
import com.mongodb.client.internal.Clusters;
import com.mongodb.client.internal.MongoClientImpl;
import com.mongodb.connection.SocketSettings;
import com.mongodb.connection.SslSettings;
import com.mongodb.internal.connection.Cluster;
import com.mongodb.internal.connection.ServerAddressHelper;
import com.mongodb.internal.connection.Stream;
import com.mongodb.internal.connection.StreamFactory;
import com.mongodb.internal.connection.StreamFactoryFactory;
import com.mongodb.internal.connection.StreamFactoryHelper;
import com.mongodb.internal.thread.AsyncClientExecutor;
import io.headwater.runtime.schedule.TaskThreads;
import io.headwater.runtime.schedule.Waits;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.UnaryOperator;

/**
 * A client that can be closed while its server is silent. The driver's own waits for the server's answer as it closes,
 * and leaves a connection that is in use, and the thread that reads it, until the socket times out. No public setting
 * reaches those sockets, so this builds the client as {@code MongoClients.create} does, and keeps hold of them.
 */
final class AbortableMongoClient {
    private static final long CLEANUP_MILLIS = 1000;

    final MongoClientImpl client;
    private final Cluster cluster;
    private final Set<Stream> sockets = ConcurrentHashMap.newKeySet();

    /** {@code tls} gives the TLS settings of each new socket. */
    AbortableMongoClient(MongoClientSettings settings, UnaryOperator<SslSettings> tls) {
        MongoDriverInformation driver =
                MongoDriverInformation.builder().driverName("sync").build();
        StreamFactoryFactory tracked = new Tracked(
                StreamFactoryHelper.getSyncStreamFactoryFactory(
                        null, ServerAddressHelper.getInetAddressResolver(settings)),
                tls,
                sockets);
        cluster = Clusters.createCluster(settings, driver, tracked, AsyncClientExecutor.NO_OP);
        client = new MongoClientImpl(cluster, driver, settings, tracked, AsyncClientExecutor.NO_OP);
    }

    /**
     * Runs {@code cleanup}, which closes cursors, and gives the server one second to acknowledge that and end the
     * sessions.
     */
    void close(Runnable cleanup) {
        Thread orderly = TaskThreads.daemons("mongodb-closing").newThread(() -> {
            try (client) {
                cleanup.run();
            } catch (MongoException | IllegalStateException severed) {
                // The server times cursors and sessions out by itself.
            }
        });
        orderly.start();
        Waits.join(orderly, CLEANUP_MILLIS);
        cluster.close();
        sockets.forEach(Stream::close);
    }

    private record Tracked(StreamFactoryFactory plain, UnaryOperator<SslSettings> tls, Set<Stream> sockets)
            implements StreamFactoryFactory {
        @Override
        public StreamFactory create(SocketSettings socket, SslSettings ssl) {
            return address -> {
                Stream stream = plain.create(socket, tls.apply(ssl)).create(address);
                sockets.removeIf(Stream::isClosed);
                sockets.add(stream);
                return stream;
            };
        }

        @Override
        public Executor getExecutor() {
            return plain.getExecutor();
        }

        @Override
        public void close() {
            plain.close();
        }
    }
}
