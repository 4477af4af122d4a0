package io.headwater.mongodb.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.ServerApi;
import com.mongodb.ServerApiVersion;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The client is built from the driver's internals, so an upgrade of the driver could break it while it still compiles. */
class AbortableMongoClientTest {
    private static final int OP_MSG = 2013;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final CountDownLatch commandArrived = new CountDownLatch(1);

    @AfterEach
    void stop() {
        threads.shutdownNow();
    }

    @Test
    void closingEndsACallThatWaitsForASilentServer() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            var unused = threads.submit(() -> {
                while (true) {
                    Socket socket = server.accept();
                    var unusedResult = threads.submit(() -> answerOnlyHello(socket));
                }
            });
            // With a declared API version, the handshake uses OP_MSG too. No read times out.
            AbortableMongoClient abortable = new AbortableMongoClient(
                    MongoClientSettings.builder()
                            .applyConnectionString(new ConnectionString("mongodb://127.0.0.1:" + server.getLocalPort()))
                            .serverApi(ServerApi.builder()
                                    .version(ServerApiVersion.V1)
                                    .build())
                            .build(),
                    ssl -> ssl);
            Future<?> call =
                    threads.submit(() -> abortable.client.getDatabase("admin").runCommand(new Document("ping", 1)));
            assertThat(commandArrived.await(60, TimeUnit.SECONDS)).isTrue();
            assertThat(call).isNotDone();

            abortable.close(() -> {});

            // The call fails. Without the abort, this wait would time out instead.
            assertThatThrownBy(() -> call.get(20, TimeUnit.SECONDS)).isInstanceOf(ExecutionException.class);
        }
    }

    /** Runs until the client closes the connection. */
    private Void answerOnlyHello(Socket socket) throws IOException {
        ByteBuffer hello = RawBsonDocument.parse(
                        "{ok: 1, isWritablePrimary: true, minWireVersion: 0, maxWireVersion: 21}")
                .getByteBuffer()
                .asNIO();
        try (socket) {
            DataInputStream in = new DataInputStream(socket.getInputStream());
            while (true) {
                int length = Integer.reverseBytes(in.readInt());
                int request = Integer.reverseBytes(in.readInt());
                // The rest of the header, the flags and the section's kind.
                in.skipNBytes(13);
                if (!new RawBsonDocument(in.readNBytes(length - 21)).containsKey("hello")) {
                    commandArrived.countDown();
                    continue;
                }
                ByteBuffer reply = ByteBuffer.allocate(21 + hello.remaining()).order(ByteOrder.LITTLE_ENDIAN);
                reply.putInt(reply.capacity()).putInt(0).putInt(request).putInt(OP_MSG);
                socket.getOutputStream()
                        .write(reply.putInt(0)
                                .put((byte) 0)
                                .put(hello.duplicate())
                                .array());
            }
        }
    }
}
