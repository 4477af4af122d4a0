package io.headwater.rig;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;

/** Stands in for a hosted service's proxy: it answers some commands itself, and edits a real server's other replies. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer wraps a whole array.
public final class MongoProxy implements AutoCloseable {
    private static final int OP_MSG = 2013;

    /** The header, the flags and the kind of the first section. */
    private static final int BODY_AT = 21;

    private final ServerSocket server;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private volatile UnaryOperator<BsonDocument> answer = command -> null;
    private volatile Map<String, BiConsumer<BsonDocument, BsonDocument>> edits = Map.of();

    public MongoProxy(MongoDeployment target) {
        try {
            server = new ServerSocket(Ports.free(), 50, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        inBackground(() -> {
            while (true) {
                connect(server.accept(), new Socket(InetAddress.getLoopbackAddress(), target.port()));
            }
        });
    }

    /** It ends in an option: add more with {@code &}. */
    public String uri() {
        return "mongodb://" + Ports.HOST + ":" + server.getLocalPort() + "/?directConnection=true";
    }

    /** The function gives a command's reply, or null to pass the command on. */
    public void answer(UnaryOperator<BsonDocument> answer) {
        this.answer = answer;
    }

    /** By a command's name, what to change in its reply. An edit gets the command and the reply. */
    public void edit(Map<String, BiConsumer<BsonDocument, BsonDocument>> edits) {
        this.edits = edits;
    }

    @Override
    public void close() throws IOException {
        server.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private void connect(Socket client, Socket target) {
        sockets.addAll(Set.of(client, target));
        Map<Integer, BsonDocument> asked = new ConcurrentHashMap<>();
        inBackground(() -> {
            try (target) {
                while (true) {
                    ByteBuffer request = read(client);
                    BsonDocument command = request.getInt(12) == OP_MSG ? body(request) : null;
                    BsonDocument reply = command == null ? null : answer.apply(command);
                    if (reply != null) {
                        client.getOutputStream().write(reply(0, request.getInt(4), 0, reply));
                        continue;
                    }
                    if (command != null) {
                        asked.put(request.getInt(4), command);
                    }
                    target.getOutputStream().write(request.array());
                }
            }
        });
        inBackground(() -> {
            try (client) {
                while (true) {
                    ByteBuffer reply = read(target);
                    client.getOutputStream().write(edited(asked.remove(reply.getInt(8)), reply));
                }
            }
        });
    }

    private byte[] edited(BsonDocument command, ByteBuffer message) {
        var edit = command == null ? null : edits.get(command.getFirstKey());
        if (edit == null) {
            return message.array();
        }
        BsonDocument reply = body(message);
        edit.accept(command, reply);
        return reply(message.getInt(4), message.getInt(8), message.getInt(16), reply);
    }

    private static ByteBuffer read(Socket socket) throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        int length = Integer.reverseBytes(in.readInt());
        ByteBuffer message =
                ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN).putInt(length);
        in.readFully(message.array(), Integer.BYTES, length - Integer.BYTES);
        return message;
    }

    private static BsonDocument body(ByteBuffer message) {
        return new RawBsonDocument(message.array(), BODY_AT, message.getInt(BODY_AT)).decode(new BsonDocumentCodec());
    }

    private static byte[] reply(int id, int responseTo, int flags, BsonDocument reply) {
        ByteBuffer body = new RawBsonDocument(reply, new BsonDocumentCodec())
                .getByteBuffer()
                .asNIO();
        int length = BODY_AT + body.remaining();
        ByteBuffer message = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
        message.putInt(length).putInt(id).putInt(responseTo).putInt(OP_MSG).putInt(flags);
        return message.put((byte) 0).put(body).array();
    }

    private interface SocketWork {
        void run() throws IOException;
    }

    private static void inBackground(SocketWork work) {
        Thread thread = new Thread(
                () -> {
                    try {
                        work.run();
                    } catch (IOException e) {
                        // A socket was closed, which ends the work.
                    }
                },
                "rig-mongodb-proxy");
        thread.setDaemon(true);
        thread.start();
    }
}
