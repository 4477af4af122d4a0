package io.headwater.demo;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.rig.Ports;
import io.headwater.rig.Program;
import io.headwater.rig.Requirements;
import io.headwater.rig.Rest;
import io.headwater.rig.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** Headless Chromium, through the few WebDriver commands that the demo's test needs. It can reach localhost alone. */
final class Browser implements AutoCloseable {
    private final Program driver;
    private final Rest webDriver;
    private final String session;

    Browser() {
        String binary = onPath("chromium", "google-chrome");
        int port = Ports.free();
        String home = Scratch.folder("browser").toString();
        driver = Program.start(
                "chromedriver",
                List.of("env", "HOME=" + home, "TMPDIR=" + home, onPath("chromedriver"), "--port=" + port));
        driver.await("listen", () -> Ports.isListening(port));
        webDriver = new Rest("http://" + Ports.HOST + ":" + port);
        List<String> flags = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-first-run",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost"));
        if (System.getProperty("user.name").equals("root")) {
            flags.add("--no-sandbox");
        }
        Map<String, Object> laptop =
                Map.of("width", 1440, "height", 790, "pixelRatio", 1.5, "mobile", false, "touch", false);
        Map<String, Object> capabilities = Map.of(
                "goog:chromeOptions",
                        Map.of("binary", binary, "args", flags, "mobileEmulation", Map.of("deviceMetrics", laptop)),
                "goog:loggingPrefs", Map.of("browser", "SEVERE"));
        session = "/session/"
                + webDriver
                        .call("POST", "/session", Map.of("capabilities", Map.of("alwaysMatch", capabilities)))
                        .at("/value/sessionId")
                        .asText();
    }

    void open(String url) {
        post("/url", Map.of("url", url));
    }

    /** The text of each element that the CSS selector matches. */
    List<String> texts(String selector) {
        String script = "return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)";
        return post("/execute/sync", Map.of("script", script, "args", List.of(selector)))
                .valueStream()
                .map(JsonNode::asText)
                .toList();
    }

    void click(String selector) {
        post(element(selector) + "/click", Map.of());
    }

    /** Two clicks, sooner than any reply could come. */
    void doubleClick(String selector) {
        String script = "const node = document.querySelector(arguments[0]); node.click(); node.click()";
        post("/execute/sync", Map.of("script", script, "args", List.of(selector)));
    }

    /** Whether the first match lies wholly inside the window, and nothing covers its middle. */
    boolean isInSight(String selector) {
        String script = """
        const node = document.querySelector(arguments[0]);
        const box = node.getBoundingClientRect();
        return box.top >= 0 && box.bottom <= innerHeight && box.right <= innerWidth
            && node.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));""";
        return post("/execute/sync", Map.of("script", script, "args", List.of(selector)))
                .asBoolean();
    }

    void resize(int width, int height) {
        post(
                "/goog/cdp/execute",
                Map.of(
                        "cmd",
                        "Emulation.setDeviceMetricsOverride",
                        "params",
                        Map.of("width", width, "height", height, "deviceScaleFactor", 1.5, "mobile", false)));
    }

    void type(String selector, String text) {
        post(element(selector) + "/clear", Map.of());
        post(element(selector) + "/value", Map.of("text", text));
    }

    /** What the console has shown as errors since the last call. */
    List<String> errors() {
        return post("/se/log", Map.of("type", "browser")).findValuesAsText("message");
    }

    void screenshot(Path file) throws IOException {
        String png = webDriver.get(session + "/screenshot").path("value").asText();
        Files.write(file, Base64.getDecoder().decode(png));
    }

    @Override
    public void close() {
        try (driver) {
            webDriver.call("DELETE", session, null);
        }
    }

    private String element(String selector) {
        JsonNode reference = post("/element", Map.of("using", "css selector", "value", selector));
        return "/element/" + reference.elements().next().asText();
    }

    private JsonNode post(String command, Map<String, ?> body) {
        return webDriver.call("POST", session + command, body).path("value");
    }

    private static String onPath(String... names) {
        return Arrays.stream(names)
                .flatMap(name -> Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                        .map(folder -> Path.of(folder, name)))
                .filter(Files::isExecutable)
                .map(Path::toString)
                .findFirst()
                .orElseThrow(() -> Requirements.unmet("The page's test needs " + names[0]
                        + " on PATH. On Debian: apt-get install chromium chromium-driver"));
    }
}
