package io.headwater.cosmos.gateway;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.headwater.rig.TestCertificates;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The account. Clients need gateway mode and must trust {@link TestCertificates}. */
public final class Gateway implements AutoCloseable {
    public static final String REGION = "West Europe";

    private static final int LOG_LIMIT = 20_000;
    private static final long PURGE_INTERVAL_MS = 250;

    /** A line of the request log. The status is 0 where the connection was cut. */
    public record Served(Instant time, Request request, int status, double charge) {}

    private final Credentials credentials = new Credentials();
    private final Map<String, Database> databases = new ConcurrentHashMap<>();
    private final List<Fault> faults = new CopyOnWriteArrayList<>();
    private final Deque<Served> log = new ArrayDeque<>();
    private final ExecutorService threads = Executors.newCachedThreadPool(job -> {
        Thread thread = new Thread(job, "cosmos-stand-in");
        thread.setDaemon(true);
        return thread;
    });
    private final Map<String, HttpsServer> regions = Collections.synchronizedMap(new LinkedHashMap<>());
    private final HttpsServer server;
    volatile String consistency = "Session";
    volatile Consumer<Container> newContainers = container -> {};

    private Gateway() {
        // Without it, each answer waits 40 ms for the acknowledgement of its headers.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        server = listen();
        threads.execute(this::purgeExpiredItems);
    }

    /** Starts an empty account on a free port. */
    public static Gateway start() {
        return new Gateway();
    }

    /** Gives the account these regions, each on a port of its own, the primary first. They share its data. */
    public Gateway withRegions(String... names) {
        List.of(names).forEach(name -> regions.put(name, listen()));
        return this;
    }

    /** Sets up each container that a client creates. */
    public Gateway withNewContainers(Consumer<Container> setUp) {
        newContainers = setUp;
        return this;
    }

    public Set<String> databaseNames() {
        return Set.copyOf(databases.keySet());
    }

    public Gateway withEventualConsistency() {
        consistency = "Eventual";
        return this;
    }

    /** Matches the requests that reach one of {@link #withRegions}. */
    public Predicate<Request> in(String region) {
        return request -> endpoint(regions.get(region)).equals("https://" + request.header("host") + "/");
    }

    public String endpoint() {
        return endpoint(server);
    }

    public String key() {
        return credentials.key;
    }

    public String readOnlyKey() {
        return credentials.readOnlyKey;
    }

    /** A well-formed key of some other account. */
    public static String foreignKey() {
        return Credentials.newKey();
    }

    /** An Entra ID token that this account accepts, for a principal with this access. */
    public String issueToken(Access access) {
        return credentials.issueToken(access, List.of());
    }

    /** As {@link #issueToken(Access)}, where the role is assigned on these containers alone. */
    public String issueToken(Access access, Container... scope) {
        return credentials.issueToken(access, List.of(scope));
    }

    public Database createDatabase(String name) {
        Database database = new Database(name);
        if (databases.putIfAbsent(name, database) != null) {
            throw new Refusal(409, 0, "Resource with specified id already exists.");
        }
        return database;
    }

    public Database database(String name) {
        return databases.get(name);
    }

    public void dropDatabase(String name) {
        databases.remove(name);
    }

    public Fault inject(Fault fault) {
        faults.removeIf(Fault::isOver);
        faults.add(fault);
        return fault;
    }

    /** The latest requests that match, oldest first. */
    public List<Served> log(Predicate<Request> requests) {
        synchronized (log) {
            return log.stream().filter(line -> requests.test(line.request())).toList();
        }
    }

    @Override
    public void close() {
        server.stop(0);
        regions.values().forEach(region -> region.stop(0));
        threads.shutdownNow();
    }

    Collection<Database> databases() {
        return databases.values();
    }

    /** Each region's endpoint, by name. */
    Map<String, String> regions() {
        Map<String, String> endpoints = new LinkedHashMap<>();
        regions.forEach((name, region) -> endpoints.put(name, endpoint(region)));
        return endpoints.isEmpty() ? Map.of(REGION, endpoint()) : endpoints;
    }

    private static String endpoint(HttpsServer server) {
        return "https://localhost:" + server.getAddress().getPort() + "/";
    }

    private HttpsServer listen() {
        try {
            HttpsServer listener = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
            listener.setHttpsConfigurator(new HttpsConfigurator(TestCertificates.sslContext()));
            listener.setExecutor(threads);
            listener.createContext("/", this::handle);
            listener.start();
            return listener;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void handle(HttpExchange exchange) throws IOException {
        Request request = Request.of(exchange);
        Reply reply = answer(request, exchange.getRequestBody().readAllBytes());
        synchronized (log) {
            if (log.size() == LOG_LIMIT) {
                log.removeFirst();
            }
            log.add(new Served(
                    Instant.now(), request, reply == null ? 0 : reply.status, reply == null ? 0 : reply.charge));
        }
        if (reply == null) {
            throw new IOException("The server closes the connection of a handler that throws");
        }
        try (exchange) {
            reply.send(exchange);
        }
    }

    private Reply answer(Request request, byte[] body) {
        for (Fault fault : faults) {
            if (fault.takes(request)) {
                try {
                    return fault.apply(() -> serve(request, body));
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                    return null;
                }
            }
        }
        return serve(request, body);
    }

    private Reply serve(Request request, byte[] body) {
        try {
            credentials.check(request);
            return new Routes(this).serve(request, body);
        } catch (Refusal refusal) {
            return refusal.reply();
        } catch (RuntimeException e) {
            return new Refusal(500, 0, "The stand-in gateway failed: " + e).reply();
        }
    }

    private void purgeExpiredItems() {
        try {
            while (true) {
                Thread.sleep(PURGE_INTERVAL_MS);
                databases().forEach(database -> database.containers.values().forEach(Container::purgeExpired));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
