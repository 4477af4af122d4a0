package io.headwater.rig;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;

/** A REST API that speaks JSON, such as a worker's. */
public final class Rest {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final String url;

    public Rest(String url) {
        this.url = url;
    }

    /** A reply that is no success. The message is the worker's. */
    public static final class Refused extends RuntimeException {
        private static final long serialVersionUID = 1;

        public final int status;

        Refused(int status, String message) {
            super(message);
            this.status = status;
        }

        /** Connect answers so while its group rebalances, or forwards to a leader that is gone. */
        boolean willPass() {
            return (status == 409 && !getMessage().contains("already exists"))
                    || (status == 500 && getMessage().matches("(?is).*(rebalanc|forward).*"));
        }
    }

    public String url() {
        return url;
    }

    public JsonNode get(String path) {
        return call("GET", path, null);
    }

    /** Sends the body, if any, as JSON. Tries again after a refusal that will pass. */
    public JsonNode call(String method, String path, Object body) {
        long deadline = System.nanoTime() + Wait.PATIENCE.toNanos();
        while (true) {
            try {
                return attempt(method, path, body);
            } catch (Refused e) {
                if (!e.willPass() || System.nanoTime() > deadline) {
                    throw e;
                }
                Wait.sleep(Duration.ofMillis(300));
            }
        }
    }

    /** The same, once. */
    public JsonNode attempt(String method, String path, Object body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url + path))
                .header("Content-Type", "application/json")
                .timeout(Wait.PATIENCE)
                .method(method, body == null ? BodyPublishers.noBody() : BodyPublishers.ofString(Json.print(body)))
                .build();
        try {
            HttpResponse<String> response = HTTP.send(request, BodyHandlers.ofString());
            String reply = response.body();
            if (response.statusCode() >= 300) {
                // An Error in a plugin gets Jetty's own page.
                throw new Refused(
                        response.statusCode(),
                        reply.startsWith("{")
                                ? Json.parse(reply).path("message").asText(reply)
                                : reply);
            }
            return Json.parse(reply);
        } catch (ConnectException e) {
            throw new UncheckedIOException("The worker at " + url + " is down", e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted", e);
        }
    }
}
