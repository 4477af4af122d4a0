package io.headwater.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.model.SourceException;
import io.headwater.model.value.Json;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.util.function.IntFunction;

/** Asks an identity provider for a token, by a form that is posted over HTTP. */
public final class TokenEndpoint {
    private static final int TIMEOUT_MILLIS = 10_000;
    private static final int MOST_BYTES = 64 << 10;

    private TokenEndpoint() {}

    /**
     * Returns the answer. An IOException's text can quote that, so callers pass only its class on.
     *
     * @param refusal what to throw for a status other than 200
     */
    public static JsonNode post(String url, String form, IntFunction<SourceException> refusal) throws IOException {
        HttpURLConnection http = (HttpURLConnection) URI.create(url).toURL().openConnection();
        http.setConnectTimeout(TIMEOUT_MILLIS);
        http.setReadTimeout(TIMEOUT_MILLIS);
        http.setInstanceFollowRedirects(false);
        http.setRequestProperty("Accept", "application/json");
        http.setDoOutput(true);
        try (OutputStream out = http.getOutputStream()) {
            out.write(form.getBytes(UTF_8));
        }
        int status = http.getResponseCode();
        if (status != HttpURLConnection.HTTP_OK) {
            http.disconnect();
            throw refusal.apply(status);
        }
        try (InputStream in = http.getInputStream()) {
            return Json.MAPPER.readTree(in.readNBytes(MOST_BYTES));
        }
    }

    /** A token that something else keeps fresh in a file, and that is therefore read at each use. */
    public static String readToken(String file) throws IOException {
        try (InputStream in = new FileInputStream(file)) {
            return new String(in.readNBytes(MOST_BYTES), UTF_8).strip();
        }
    }

    /** A further field of a form, or nothing if it has no value. */
    public static String field(String name, String value) {
        return value.isEmpty() ? "" : "&" + name + "=" + URLEncoder.encode(value, UTF_8);
    }
}
