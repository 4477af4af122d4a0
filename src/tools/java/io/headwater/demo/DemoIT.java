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
import java.util.Collections;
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
            killTheWorkerAsItGetsItsConnectors(demo, browser);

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
            addAndChangeAnItem(demo, browser);
            deleteAndRestore(demo, browser);
            writeWhileTheWorkerIsDead(demo, browser);
            fitSmallScreens(browser);

            assertThat(demo.log()).contains("\"name\":\"Ada\"").doesNotContain("salary");
            assertThat(browser.errors()).isEmpty();
            assertLeavesNothingBehind(demo);
            Wait.forThis("the page to notice")
                    .untilAsserted(() -> assertThat(browser.texts(".state")).containsOnly("stopped"));
        }
    }

    private static void killTheWorkerAsItGetsItsConnectors(Program demo, Browser browser) {
        assertThat(browser.texts(".view.empty")).hasSize(3);
        demo.await("create a connector", () -> demo.log().contains("PUT "));
        awaitPage(demo, () -> assertThat(browser.texts("#kill:enabled")).hasSize(1));
        browser.click("#kill");
        awaitPage(demo, () -> assertThat(browser.texts("#worker")).containsExactly("The worker is back after 1 kill"));
    }

    private static void addAndChangeAnItem(Program demo, Browser browser) {
        add(browser, MARKUP, "wine");
        String wine = "[data-type=wine] ";
        awaitPage(demo, () -> assertThat(browser.texts(wine + "span")).containsExactly(MARKUP));
        assertThat(browser.texts("main img")).isEmpty();
        assertThat(browser.isInSight(wine + "span")).isTrue();

        // The shop sells on meanwhile, but only a visitor raises a stock this high.
        awaitPage(demo, () -> {
            int stock = Integer.parseInt(browser.texts(wine + "output").get(0));
            if (stock <= 500) {
                browser.click(wine + "[aria-label^=More]");
            }
            assertThat(stock).isGreaterThan(500);
        });
        assertThat(browser.texts(wine + "li")).hasSize(1);
        browser.click(wine + "option[value=dairy]");
        awaitPage(
                demo, () -> assertThat(browser.texts("[data-type=dairy] span")).contains(MARKUP));
        assertThat(browser.texts(wine + "li")).isEmpty();
        browser.click("[data-type=dairy] [data-name^='<'] [aria-label^=Expire]");
        awaitPage(demo, () -> assertThat(browser.texts(".shelf span")).doesNotContain(MARKUP));
    }

    private static void deleteAndRestore(Program demo, Browser browser) throws IOException {
        awaitPage(demo, () -> assertThat(browser.texts(".orders li")).hasSizeGreaterThan(5));
        String newest = browser.texts(".orders li:last-child").get(0);
        browser.click(".orders button");
        browser.click("[data-name=Leeks] [aria-label^=Delete]");

        awaitPage(demo, () -> {
            assertThat(browser.texts(".orders li"))
                    .startsWith("01", "02", "03", "04")
                    .doesNotContain(newest);
            assertThat(browser.texts(".shelf span")).doesNotContain("Leeks");
        });
        assertThat(browser.texts("#mongodb .repaired").get(0))
                .contains("Order " + Integer.parseInt(newest) + " is gone");
        assertThat(browser.texts("#cosmos .repaired").get(0)).contains("Leeks is gone");
        browser.screenshot(Path.of("target/demo-repaired.png"));
    }

    private static void writeWhileTheWorkerIsDead(Program demo, Browser browser) throws IOException {
        browser.click("#kill");
        awaitPage(demo, () -> assertThat(browser.texts(".state")).containsOnly("worker down"));
        browser.click("[data-name=Milk] [aria-label^=Expire]");
        awaitPage(demo, () -> assertThat(browser.texts("#notice").get(0)).contains("Milk", "once the task runs again"));
        browser.click("[data-name=Pears] [aria-label^=Delete]");
        browser.click("[data-name=Lemons] option[value=vegetables]");
        add(browser, "Honey", "sweets");
        String newest = browser.texts(".orders li:last-child").get(0);
        browser.click(".orders button");
        browser.screenshot(Path.of("target/demo-killed.png"));

        awaitPage(demo, () -> assertThat(browser.texts("#worker")).containsExactly("The worker is back after 2 kills"));
        // Lag is at least the age of the oldest missing write, so this shows that all up to the return have arrived.
        long back = System.nanoTime();
        awaitPage(demo, () -> {
            List<String> faults = browser.texts(".lost, .repeated");
            if (!faults.equals(Collections.nCopies(6, "0"))) {
                throw new IllegalStateException("Lost and repeated: " + faults);
            }
            double seconds = (System.nanoTime() - back) / 1e9;
            assertThat(browser.texts(".state")).containsOnly("running");
            assertThat(browser.texts(".lag")).isNotEmpty().allMatch(lag -> seconds(lag) + 2 < seconds);
        });
        assertThat(browser.texts(".shelf span")).containsOnlyOnce("Honey").doesNotContain("Milk", "Pears");
        assertThat(browser.texts("[data-type=vegetables] span")).containsExactly("Carrots", "Lemons");
        assertThat(browser.texts(".orders li")).doesNotContain(newest);
        browser.screenshot(Path.of("target/demo-back.png"));
    }

    private static void fitSmallScreens(Browser browser) throws IOException {
        browser.resize(1366, 650);
        assertThat(List.of("#mongodb", "#cosmos", "#neo4j")).allMatch(panel -> browser.isInSight(panel + " .server"));
        browser.resize(360, 2200);
        assertThat(browser.isInSight("[data-name=Baguette] [aria-label^=Delete]"))
                .isTrue();
        browser.screenshot(Path.of("target/demo-narrow.png"));
    }

    private static void add(Browser browser, String name, String type) {
        browser.type("[name=product]", name);
        browser.type("[name=type]", type);
        browser.type("[name=stock]", "500");
        browser.doubleClick("form button");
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
        List<String> command = new ArrayList<>(List.of("env", "TMPDIR=" + temporary, "DEMO_PORT=" + port));
        command.add("JDK_JAVA_OPTIONS=-Drig.logs=" + System.getProperty("rig.logs", "target/rig-logs"));
        command.add("./demo");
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
