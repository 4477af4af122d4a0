package io.headwater.neo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.neo4j.standin.Neo4jServer.Mode;
import io.headwater.neo4j.standin.StandIn;
import io.headwater.rig.Message;
import io.headwater.rig.Proxy;
import io.headwater.rig.Stack;
import io.headwater.rig.TestCertificates;
import io.headwater.rig.Wait;
import io.headwater.rig.Worker;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import javax.management.remote.JMXConnector;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Positions, outages and the ways a task ends. */
class Neo4jFaultsIT {
    private final Neo4jServer neo4j = Neo4jServer.shared();
    private final int port = URI.create(neo4j.uri()).getPort();
    private Map<String, String> settings;

    @BeforeEach
    void startEmpty() {
        Followed.clear();
        settings = Followed.fromHere();
    }

    @Test
    void theOfficialConnectorsOffsetResumesInsideATransaction() {
        neo4j.run("UNWIND range(1, 200) AS i CREATE (:Batch)");
        String id = neo4j.run(
                        "CALL db.cdc.query($from) YIELD id, seq WHERE seq = 49 RETURN id",
                        Map.of("from", settings.get("start.position")))
                .get(0)
                .get(0)
                .asString();
        settings.put("start.position", "{\"value\": \"" + id + "\"}");

        try (Followed graph = new Followed(settings).catchUp()) {
            assertThat(graph.messages("nodes"))
                    .extracting(message -> message.json().at("/source/seq").asLong())
                    .containsExactlyElementsOf(LongStream.range(50, 200).boxed().toList());
        }
    }

    @Test
    void earliestGivesAllThatIsKeptAndNowOnlyWhatFollows() {
        neo4j.prune();
        neo4j.run("CREATE (:Person {name: 'earlier'})");
        try (Followed earliest = new Followed(Map.of("start.from", "earliest", "neo4j.select.people", "(:Person)"));
                Followed now = new Followed(Map.of("start.from", "now", "neo4j.select.people", "(:Person)"))) {
            now.catchUp();
            neo4j.run("CREATE (:Person {name: 'later'})");
            assertThat(earliest.catchUp().story("people")).endsWith("c earlier", "c later");
            assertThat(now.catchUp().story("people")).containsExactly("c later");
        }
    }

    @Test
    void anIdentifierOfAnotherDatabaseStopsTheTask() {
        settings.put("start.position", "AwAAAAAAAAAAAAAAAAAAAAEAAAAAAAAADAAAAAAAAAAA");
        try (Followed graph = new Followed(settings)) {
            assertThat(graph.connector.awaitFailure()).contains("another database", "offsets");
        }
    }

    @Test
    void aLogThatCannotBeScannedIsALostPosition() {
        assumeTrue(neo4j instanceof StandIn, "Only the stand-in fails on demand");
        try (Followed graph = new Followed(settings).catchUp()) {
            graph.connector.stop();
            for (int attempt = 0; attempt < 6; attempt++) {
                ((StandIn) neo4j).failOnce("Neo.DatabaseError.ChangeDataCapture.ScanFailure");
            }
            graph.connector.resume();
            assertThat(graph.connector.awaitFailure()).contains("could not scan", "retention_policy", "offsets");
        }
    }

    @Test
    void switchingCaptureOffStopsTheTask() {
        try (Followed graph = new Followed(settings).catchUp()) {
            neo4j.mode(Mode.OFF);
            assertThat(graph.connector.awaitFailure()).contains("is off", "txLogEnrichment 'FULL'", "offsets");
        } finally {
            neo4j.mode(Mode.FULL);
        }
    }

    @Test
    void tlsWorksFromTheZipWithItsOwnAuthorityAndTheLeastPrivileges() {
        assumeTrue(neo4j instanceof StandIn, "The container has no certificate");
        neo4j.createUser("reader", "reader-password", true);
        neo4j.run("CREATE (:Person {name: 'private-value'})");
        try (Followed graph = new Followed(Map.of(
                "neo4j.uri", " NEO4J+S://localhost:" + port + "/",
                "neo4j.database", "Neo4j,",
                "neo4j.username", "reader",
                "neo4j.password", "reader-password",
                "neo4j.tls.ca.file", TestCertificates.certificatePem().toString()))) {
            graph.awaitRows("nodes", 1);
            neo4j.run("CREATE (:Person {name: 'private-value'})");
            graph.awaitRows("nodes", 2);
            assertThat(Stack.exactlyOnce().log() + graph.connector.offsets())
                    .doesNotContain("reader-password", Neo4jServer.PASSWORD, "private-value");
        }
    }

    @Test
    void cutConnectionsAndPassingErrorsLoseAndRepeatNothing() {
        try (Proxy proxy = new Proxy(port);
                Followed graph = through(proxy)) {
            create("before");
            graph.catchUp();
            proxy.cut();
            create("during");
            if (neo4j instanceof StandIn standIn) {
                standIn.failOnce("Neo.TransientError.General.DatabaseUnavailable");
                standIn.failOnce("Neo.DatabaseError.ChangeDataCapture.ScanFailure");
                standIn.failOnce("Neo.ClientError.Transaction.TransactionTimedOut");
                standIn.failOnce("Neo.ClientError.Procedure.ProcedureCallFailed");
                standIn.failOnce("Neo.ClientError.Procedure.ProcedureTimedOut");
            }
            proxy.heal();
            assertThat(graph.catchUp().story("nodes")).containsExactly("c before", "c during");
        }
    }

    @Test
    @Tag("slow")
    void aSilentConnectionAndARestartLoseAndRepeatNothing() {
        try (Proxy proxy = new Proxy(port);
                Followed graph = through(proxy).catchUp()) {
            proxy.blackHole();
            create("unheard");
            proxy.heal();
            graph.catchUp();
            neo4j.restart();
            create("restarted");
            assertThat(graph.catchUp().story("nodes")).containsExactly("c unheard", "c restarted");
        }
    }

    @Test
    void aTaskStopsOnASilentConnectionAndLeavesNoThreadOrConnection() throws IOException {
        Worker worker = Stack.exactlyOnce();
        try (JMXConnector jmx = worker.jmx();
                Proxy proxy = new Proxy(port);
                Followed graph = through(proxy).catchUp()) {
            ThreadMXBean threads =
                    ManagementFactory.getPlatformMXBean(jmx.getMBeanServerConnection(), ThreadMXBean.class);
            assertThat(driverThreads(threads)).isNotEmpty();
            int logged = worker.log().length();
            proxy.blackHole();
            graph.connector.stop();
            Wait.forThis("the driver to end").untilAsserted(() -> {
                assertThat(driverThreads(threads)).isEmpty();
                assertThat(proxy.connections()).isZero();
            });
            assertThat(worker.log().substring(logged)).doesNotContain("Graceful stop of task");
        }
    }

    @Test
    @Tag("slow")
    void propertiesOfAMegabyteAfterSmallOnesAllArrive() {
        neo4j.run("UNWIND range(1, 400) AS i CREATE (:Small)");
        neo4j.run("UNWIND range(1, 40) AS i CREATE (:Large {text: $text})", Map.of("text", "x".repeat(900_000)));
        neo4j.run("UNWIND range(1, 400) AS i CREATE (:Small)");
        try (Followed feed = new Followed(settings).catchUp();
                Followed snapshot = new Followed(Map.of())) {
            assertThat(feed.messages("nodes"))
                    .hasSize(840)
                    .extracting(Message::key)
                    .doesNotHaveDuplicates();
            snapshot.connector.await(
                    "the snapshot", () -> snapshot.messages("nodes").size() >= 840);
            assertThat(snapshot.messages("nodes"))
                    .hasSize(840)
                    .extracting(Message::key)
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    @Tag("slow")
    void aTransactionOfAMillionChangesFitsASmallWorkerThatIsKilledInsideIt() {
        int changes = 1_000_000;
        try (Neo4jServer own =
                        neo4j instanceof StandIn ? StandIn.start(StandIn.Option.LONG_RUNNING) : Neo4jServer.start();
                Worker worker = Worker.on(Stack.broker())
                        .exactlyOnce()
                        .heap("256m")
                        .productionJvm()
                        .start()) {
            settings.putAll(own.connection());
            settings.put("start.position", own.current());
            own.run(
                    "UNWIND range(1, $changes) AS i CREATE (:Many {n: i, name: 'node ' + i})",
                    Map.of("changes", changes));
            AtomicLong next = new AtomicLong();
            try (Followed graph = new Followed(worker, settings)) {
                for (int tenths = 1; tenths <= 10; tenths++) {
                    int target = changes / 10 * tenths;
                    graph.connector.await(target + " changes", () -> {
                        graph.topic("nodes")
                                .drain(message -> assertThat(
                                                message.json().at("/source/seq").asLong())
                                        .isEqualTo(next.getAndIncrement()));
                        return next.get() >= target;
                    });
                    if (tenths == 1) {
                        assertThat(next.get()).isLessThan(changes);
                        worker.restart();
                    }
                }
            }
            assertThat(worker.log()).doesNotContain("java.lang.OutOfMemoryError");
        }
    }

    private Followed through(Proxy proxy) {
        settings.put("neo4j.uri", "bolt://127.0.0.1:" + proxy.port());
        return new Followed(settings);
    }

    private void create(String name) {
        neo4j.run("CREATE (:Person {name: $name})", Map.of("name", name));
    }

    private static List<String> driverThreads(ThreadMXBean threads) {
        return Arrays.stream(threads.dumpAllThreads(false, false, 0))
                .map(ThreadInfo::getThreadName)
                .filter(name -> name.startsWith("Neo4j"))
                .toList();
    }
}
