package io.headwater.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.ConnectorFile;
import io.headwater.rig.Json;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Ports;
import io.headwater.rig.Program;
import io.headwater.rig.Scratch;
import io.headwater.rig.Stack;
import io.headwater.rig.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.bson.Document;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs {@code ./demo} as a newcomer does. The page's screenshots go to {@code target/demo-*.png}. */
class DemoIT {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";

    private final Path temporary = Scratch.folder("demo");

    @Test
    void thePageShowsAllThreeDatabasesThroughAKilledWorker() throws IOException {
        MongoDeployment.shared(); // Skips this test where there is no MongoDB.
        try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Browser browser = new Browser();
                Program demo = demo(busy.getLocalPort())) {
            demo.await("serve its page", () -> demo.log().contains("The page is at"));
            assertThat(demo.log()).contains("Port " + busy.getLocalPort() + " is busy");
            browser.open(Pattern.compile("http://localhost:\\d+")
                    .matcher(demo.log())
                    .results()
                    .findFirst()
                    .orElseThrow()
                    .group());

            awaitPage(demo, () -> {
                assertThat(browser.texts(".state")).containsExactly("running", "running", "running");
                assertThat(browser.texts(".stock div:first-child small"))
                        .hasSize(4)
                        .allMatch(text -> text.matches("partition \\d+"));
                assertThat(browser.texts(".price b")).isNotEmpty().allMatch(text -> text.matches("\\d+\\.\\d\\d"));
                assertThat(browser.texts(".shelf li")).hasSize(10);
                assertThat(browser.texts(".person")).hasSize(12);
                assertThat(browser.texts("#neo4j line")).isNotEmpty();
            });
            browser.screenshot(Path.of("target/demo-started.png"));
            addChangeAndRemoveAnItem(demo, browser);
            killTheWorker(demo, browser);

            assertThat(demo.log()).contains("\"name\":\"Ada\"").doesNotContain("salary");
            assertThat(browser.errors()).isEmpty();
            assertLeavesNothingBehind(demo);
        }
    }

    private static void addChangeAndRemoveAnItem(Program demo, Browser browser) {
        browser.type("[name=product]", MARKUP);
        browser.type("[name=type]", "sweets");
        browser.type("[name=stock]", "500");
        browser.click("form button");
        String sweets = "[data-type=sweets] ";
        awaitPage(demo, () -> assertThat(browser.texts(sweets + "span")).containsExactly(MARKUP));
        assertThat(browser.texts("main img")).isEmpty();

        // The shop sells on meanwhile, but only a visitor raises a stock this high.
        awaitPage(demo, () -> {
            int stock = Integer.parseInt(browser.texts(sweets + "output").get(0));
            if (stock <= 500) {
                browser.click(sweets + "[aria-label^=More]");
            }
            assertThat(stock).isGreaterThan(500);
        });
        browser.click(sweets + "[aria-label^=Remove]");
        awaitPage(demo, () -> assertThat(browser.texts(sweets + "li")).isEmpty());
    }

    private static void killTheWorker(Program demo, Browser browser) throws IOException {
        browser.click("#kill");
        awaitPage(demo, () -> {
            assertThat(browser.texts(".state")).containsOnly("worker down");
            assertThat(browser.texts(".tally")).isNotEmpty().noneMatch(text -> text.contains(" 0 underway"));
        });
        browser.screenshot(Path.of("target/demo-killed.png"));

        awaitPage(demo, () -> assertThat(browser.texts("#worker")).containsExactly("The worker is back after 1 kill"));
        // Lag is at least the age of the oldest missing write, so this shows that all up to the return have arrived.
        long back = System.nanoTime();
        awaitPage(demo, () -> {
            double seconds = (System.nanoTime() - back) / 1e9;
            assertThat(browser.texts(".state")).containsOnly("running");
            assertThat(browser.texts(".lag")).isNotEmpty().allMatch(lag -> seconds(lag) + 2 < seconds);
        });
        assertThat(browser.texts(".lost, .repeated")).hasSize(6).containsOnly("0");
        browser.screenshot(Path.of("target/demo-back.png"));
    }

    private static double seconds(String lag) {
        return Double.parseDouble(lag.replaceAll(" .*", "")) / (lag.endsWith(" ms") ? 1000 : 1);
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource({"mongodb,mongo.market.ticks", "cosmos,grocery.store.inventory", "neo4j,graph.neo4j.people"})
    void anExampleConfigPrintsTheUpdatesOfItsDatabase(String database, String topic) {
        MongoDeployment.shared();
        try (Program demo = demo(Ports.free(), "config/" + database + ".json")) {
            demo.await(
                    "print an update",
                    () -> demo.log().lines().anyMatch(line -> line.startsWith(topic) && line.contains("\"op\":\"u\"")));
            assertLeavesNothingBehind(demo);
        }
    }

    @Test
    @Tag("slow")
    void aUsersOwnConfigFollowsTheirOwnDatabase() {
        MongoDeployment mongo = MongoDeployment.shared();
        String database = Stack.name("mine");
        mongo.client().getDatabase(database).getCollection("notes").insertOne(new Document("text", "my own words"));
        ConnectorFile file = ConnectorFile.read(Path.of("config/mongodb-production.json"))
                .with(Map.of("mongodb.uri", mongo.uri(), "mongodb.include", database + ".*"));

        try (Program demo = demo(Ports.free(), save(file))) {
            demo.await("print the note", () -> demo.log().contains("my own words"));
            assertLeavesNothingBehind(demo);
        } finally {
            mongo.client().getDatabase(database).drop();
        }
    }

    @Tag("slow")
    @Test
    void aWrongSettingEndsItWithTheReason() {
        ConnectorFile file = ConnectorFile.read(Path.of("config/mongodb.json"))
                .with(Map.of("mongodb.uri", "mongodb://" + Ports.HOST + ":" + Ports.free(), "start.from", "yesterday"));

        try (Program demo = demo(Ports.free(), save(file))) {
            Wait.forThis("the demo to end").until(() -> !demo.isAlive());
            assertThat(demo.log())
                    .contains("refuses this config", "start.from:")
                    .doesNotContain("\tat ");
            assertThat(temporary).isEmptyDirectory();
        }
    }

    private Program demo(int port, String... arguments) {
        // The build is under way, and the demo must not start another beneath it.
        Scratch.write(Path.of("target/demo.built"), "built");
        List<String> command = new ArrayList<>(List.of("env", "TMPDIR=" + temporary, "DEMO_PORT=" + port, "./demo"));
        command.addAll(List.of(arguments));
        return Program.start("demo", command);
    }

    private static String save(ConnectorFile file) {
        return Scratch.write(Scratch.folder("user").resolve("my connector.json"), Json.print(file))
                .toString();
    }

    private static void awaitPage(Program demo, Runnable assertions) {
        Wait.forThis("the page").pollInterval(Duration.ofMillis(700)).untilAsserted(() -> {
            demo.await("keep every database running", () -> true);
            if (demo.log().contains(" is not running: ")) {
                throw new IllegalStateException(demo.log());
            }
            assertions.run();
        });
    }

    private void assertLeavesNothingBehind(Program demo) {
        List<ProcessHandle> servers = demo.handle().descendants().toList();
        assertThat(servers).hasSizeGreaterThan(1);

        demo.stop();

        assertThat(servers).noneMatch(ProcessHandle::isAlive);
        assertThat(temporary).isEmptyDirectory();
    }
}
