package io.headwater.benchmark;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;

/**
 * Stands before MongoDB and makes each change stream endless, by repeating its first full reply with later resume
 * tokens. Compilers need some hundred thousand events to settle, and an emulated server would take minutes over them.
 * Contenders warm up through it, and are then compared on the server itself.
 */
final class LoopingProxy implements AutoCloseable {
    private static final int OP_MSG = 2013;
    /** The header, the flags and the kind of the first section. */
    private static final int BODY = 21;

    private static final int FULL_REPLY_BYTES = 500_000;
    private static final String TOKEN = "\u0002_data\0";

    private final ServerSocket listener;
    private final int serverPort;
    private final Map<Long, Loop> loops = new ConcurrentHashMap<>();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();

    private final AtomicLong requestCount = new AtomicLong();

    private interface Pump {
        void run() throws IOException;
    }

    LoopingProxy(int serverPort) {
        this.serverPort = serverPort;
        try {
            listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        background(() -> {
            while (true) {
                connect(listener.accept());
            }
        });
    }

    String uri() {
        return "mongodb://127.0.0.1:" + listener.getLocalPort() + "/?directConnection=true&replicaSet=rs";
    }

    long requests() {
        return requestCount.get();
    }

    private void connect(Socket client) throws IOException {
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
        for (Socket socket : List.of(client, server)) {
            socket.setTcpNoDelay(true);
            sockets.add(socket);
        }
        background(() -> {
            try (server) {
                forwardRequests(client.getInputStream(), server.getOutputStream(), client.getOutputStream());
            }
        });
        background(() -> {
            try (client) {
                forwardReplies(server.getInputStream(), client.getOutputStream());
            }
        });
    }

    private void forwardRequests(InputStream requests, OutputStream server, OutputStream client) throws IOException {
        for (byte[] request = message(requests); request != null; request = message(requests)) {
            requestCount.incrementAndGet();
            BsonDocument command = body(request);
            Loop loop = command.containsKey("getMore")
                    ? loops.get(command.getInt64("getMore").getValue())
                    : null;
            if (loop == null) {
                server.write(request);
            } else {
                client.write(loop.next(wrap(request).getInt(4)));
            }
        }
    }

    private void forwardReplies(InputStream replies, OutputStream client) throws IOException {
        for (byte[] reply = message(replies); reply != null; reply = message(replies)) {
            BsonDocument cursor = body(reply).getDocument("cursor", new BsonDocument());
            if (reply.length > FULL_REPLY_BYTES && cursor.containsKey("postBatchResumeToken")) {
                loops.put(cursor.getInt64("id").getValue(), new Loop(reply));
            }
            client.write(reply);
        }
    }

    private static final class Loop {
        private final byte[] reply;
        /** Where each token's hex digits give the seconds of its cluster time. */
        private final List<Integer> times = new ArrayList<>();

        Loop(byte[] recorded) {
            BsonDocument document = ((RawBsonDocument) body(recorded)).decode(new BsonDocumentCodec());
            BsonDocument cursor = document.getDocument("cursor");
            BsonArray events = cursor.getArray(cursor.containsKey("firstBatch") ? "firstBatch" : "nextBatch");
            cursor.remove("firstBatch");
            cursor.put("nextBatch", events);
            ByteBuffer body = new RawBsonDocument(document, new BsonDocumentCodec())
                    .getByteBuffer()
                    .asNIO();
            reply = Arrays.copyOf(recorded, BODY + body.remaining());
            wrap(reply).putInt(0, reply.length).put(BODY, body, 0, body.remaining());
            String text = new String(reply, ISO_8859_1);
            for (int at = text.indexOf(TOKEN); at >= 0; at = text.indexOf(TOKEN, at + 1)) {
                times.add(at + TOKEN.length() + Integer.BYTES + "82".length());
            }
        }

        byte[] next(int requestId) {
            for (int at : times) {
                // Adds 256 seconds, digit by digit.
                int digit = at + 5;
                for (; reply[digit] == 'F'; digit--) {
                    reply[digit] = '0';
                }
                reply[digit] = (byte) (reply[digit] == '9' ? 'A' : reply[digit] + 1);
            }
            return wrap(reply).putInt(8, requestId).array();
        }
    }

    private static byte[] message(InputStream in) throws IOException {
        byte[] length = in.readNBytes(Integer.BYTES);
        if (length.length < Integer.BYTES) {
            return null;
        }
        byte[] message = Arrays.copyOf(length, wrap(length).getInt());
        int rest = message.length - length.length;
        return in.readNBytes(message, length.length, rest) == rest ? message : null;
    }

    private static BsonDocument body(byte[] message) {
        return wrap(message).getInt(12) == OP_MSG
                ? new RawBsonDocument(message, BODY, wrap(message).getInt(BODY))
                : new BsonDocument();
    }

    private static ByteBuffer wrap(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
    }

    private static void background(Pump pump) {
        Thread thread = new Thread(() -> {
            try {
                pump.run();
            } catch (IOException closed) {
                // One side has hung up, which ends the other too.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() {
        try {
            listener.close();
            for (Socket socket : sockets) {
                socket.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
