package io.headwater.soak;

import io.headwater.rig.Proxy;
import io.headwater.runtime.schedule.TaskThreads;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;

/** A SOCKS5 server that leads to some loopback ports alone, each through a {@link Proxy}: a replica set's members. */
final class Socks implements AutoCloseable {
    private static final int DOMAIN_NAME = 3;
    private static final int IPV4 = 1;

    private final ServerSocket server;
    private final Map<Integer, Proxy> proxies;
    private final ExecutorService threads = Executors.newCachedThreadPool(TaskThreads.daemons("socks"));

    Socks(List<Integer> ports) {
        proxies = ports.stream().collect(Collectors.toMap(port -> port, Proxy::new));
        try {
            server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        threads.execute(() -> {
            try {
                while (true) {
                    Socket client = server.accept();
                    threads.execute(() -> serve(client));
                }
            } catch (IOException e) {
                // Closed.
            }
        });
    }

    int port() {
        return server.getLocalPort();
    }

    Collection<Proxy> proxies() {
        return proxies.values();
    }

    private void serve(Socket client) {
        try (client) {
            DataInputStream in = new DataInputStream(client.getInputStream());
            in.skipNBytes(1);
            in.skipNBytes(in.readUnsignedByte());
            client.getOutputStream().write(new byte[] {5, 0});
            in.skipNBytes(3);
            int kind = in.readUnsignedByte();
            in.skipNBytes(kind == DOMAIN_NAME ? in.readUnsignedByte() : kind == IPV4 ? 4 : 16);
            try (Socket target = new Socket(
                    InetAddress.getLoopbackAddress(),
                    proxies.get(in.readUnsignedShort()).port())) {
                client.setTcpNoDelay(true);
                target.setTcpNoDelay(true);
                client.getOutputStream().write(new byte[] {5, 0, 0, IPV4, 0, 0, 0, 0, 0, 0});
                threads.execute(() -> pump(target, client));
                pump(client, target);
            }
        } catch (IOException e) {
            // The client has gone.
        }
    }

    private static void pump(Socket from, Socket to) {
        try (to) {
            from.getInputStream().transferTo(to.getOutputStream());
        } catch (IOException e) {
            // Either side has gone.
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
        proxies().forEach(Proxy::close);
    }
}
