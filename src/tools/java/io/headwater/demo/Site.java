package io.headwater.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.headwater.rig.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;

/** Serves the page, on loopback: its files, the records consumed, and its buttons. */
final class Site {
    private static final int LARGEST_REQUEST = 4096;
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

    private final List<Show> shows;
    private final CompletableFuture<Cluster> cluster;
    /** Lets a page that was left open notice that the demo is a new one. */
    private final long run = System.currentTimeMillis();

    Site(List<Show> shows, CompletableFuture<Cluster> cluster) {
        this.shows = shows;
        this.cluster = cluster;
    }

    /** Returns the page's address. */
    String serve(String port) throws IOException {
        if (!port.strip().matches("\\d{1,5}")) {
            throw new IllegalArgumentException("DEMO_PORT must be a port number, not " + port + ".");
        }
        HttpServer server;
        try {
            server = listen(Integer.parseInt(port.strip()));
        } catch (BindException e) {
            Console.say("Port " + port + " is busy, so the page takes another. DEMO_PORT chooses one.");
            server = listen(0);
        }
        server.createContext("/", this::handle);
        server.setExecutor(Executors.newFixedThreadPool(4));
        server.start();
        return "http://localhost:" + server.getAddress().getPort();
    }

    private static HttpServer listen(int port) throws IOException {
        return HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            String path = exchange.getRequestURI().getPath();
            if (!isFromOurPage(exchange)) {
                reply(exchange, 403, "text/plain", "Open this page as localhost.");
            } else if (exchange.getRequestMethod().equals("POST")) {
                post(exchange, path);
            } else {
                file(exchange, path.equals("/") ? "/index.html" : path);
            }
        }
    }

    /** Another site in the visitor's browser may neither read the records nor press the buttons. */
    private static boolean isFromOurPage(HttpExchange exchange) {
        String host = String.valueOf(exchange.getRequestHeaders().getFirst("Host"));
        String origin = exchange.getRequestHeaders().getFirst("Origin");
        return host.matches("(localhost|127\\.0\\.0\\.1)(:\\d+)?")
                && (origin == null || origin.equals("http://" + host));
    }

    private void post(HttpExchange exchange, String path) throws IOException {
        try {
            JsonNode body = Json.parse(new String(exchange.getRequestBody().readNBytes(LARGEST_REQUEST), UTF_8));
            String answer = path.equals("/news") ? news(body) : Json.print(Map.of("row", press(path, body)));
            reply(exchange, 200, "application/json", answer);
        } catch (IllegalArgumentException e) {
            reply(exchange, 400, "text/plain", e.getMessage());
        } catch (UncheckedIOException e) {
            reply(exchange, 400, "text/plain", "A request is JSON of up to " + LARGEST_REQUEST + " bytes.");
        } catch (RuntimeException e) {
            reply(exchange, 503, "text/plain", "The database did not take that: " + Demo.reason(e));
        }
    }

    private String news(JsonNode seen) {
        Map<String, Show.View> views = new HashMap<>();
        shows.forEach(show ->
                views.put(show.scene.id(), show.view(seen.path(show.scene.id()).asLong())));
        Cluster ready = cluster.getNow(null);
        String worker = ready == null ? "STARTING" : ready.state().name();
        return Json.print(
                Map.of("run", run, "worker", worker, "kills", ready == null ? 0 : ready.restarts(), "shows", views));
    }

    /** A scene's buttons are at {@code /<scene>/<button>}. */
    private String press(String path, JsonNode request) {
        if (path.equals("/kill") && cluster.isDone()) {
            cluster.join().killWorker();
            return "";
        }
        for (Show show : shows) {
            String folder = "/" + show.scene.id() + "/";
            if (path.startsWith(folder)) {
                return show.press(path.substring(folder.length()), request);
            }
        }
        throw new IllegalArgumentException("There is no such button.");
    }

    private static void file(HttpExchange exchange, String path) throws IOException {
        try (InputStream file =
                path.matches("/[a-z]+\\.[a-z]+") ? Site.class.getResourceAsStream("/demo" + path) : null) {
            if (file == null) {
                reply(exchange, 404, "text/plain", "There is no such page.");
            } else {
                reply(exchange, 200, TYPES.get(path.replaceAll(".*\\.", "")), new String(file.readAllBytes(), UTF_8));
            }
        }
    }

    private static void reply(HttpExchange exchange, int status, String type, String text) throws IOException {
        byte[] body = text.getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", type + "; charset=utf-8");
        exchange.getResponseHeaders().set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'");
        exchange.getResponseHeaders().set("Cache-Control", "no-store");
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }
}
