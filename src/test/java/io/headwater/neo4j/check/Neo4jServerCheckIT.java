package io.headwater.neo4j.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.headwater.check.CheckCommand;
import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.neo4j.standin.StandIn;
import io.headwater.rig.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Enterprise creates a database for the check. The stand-in has one, which must be lent. */
@Tag("slow")
class Neo4jServerCheckIT {
    private final Neo4jServer neo4j = Neo4jServer.shared();
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();

    @TempDir
    Path folder;

    @BeforeEach
    void lend() {
        neo4j.run("MATCH (n) DETACH DELETE n");
        neo4j.run("CREATE (:HeadwaterScratch)");
    }

    @AfterEach
    void restore() {
        neo4j.mode(Neo4jServer.Mode.FULL);
        if (neo4j instanceof StandIn standIn) {
            standIn.restoreAs("");
        }
    }

    @Test
    void itTriesWhatTheManualListsAndLeavesNothing() throws IOException {
        neo4j.mode(Neo4jServer.Mode.DIFF);
        assertThat(check()).as("%s", output).isZero();
        List<String> listed = Files.readAllLines(Path.of("docs/neo4j.md")).stream()
                .dropWhile(line -> !line.startsWith("| Assumption"))
                .takeWhile(line -> line.startsWith("|"))
                .skip(2)
                .map(line -> line.substring(2, line.indexOf(" | ")).replace("`", ""))
                .toList();
        assertThat(output.toString(UTF_8).lines().filter(line -> line.matches("(HOLDS|UNTRIED) .*")))
                .extracting(line -> line.substring(9))
                .isEqualTo(listed);
        assertThat(output.toString(UTF_8))
                .contains(neo4j instanceof StandIn ? "7 hold, 0 broken" : "10 hold, 0 broken");
        assertThat(neo4j.run("MATCH (n) RETURN n")).hasSize(1);
        assertThat(neo4j.run("SHOW CONSTRAINTS YIELD name WHERE name STARTS WITH 'Headwater'"))
                .isEmpty();
    }

    @Test
    void aServerThatDiffersIsReported() throws IOException {
        assumeTrue(neo4j instanceof StandIn, "Only the stand-in differs on demand");
        ((StandIn) neo4j).restoreAs("another");
        assertThat(check()).as("%s", output).isOne();
        assertThat(output.toString(UTF_8)).contains("BROKEN   Element ids", "not in DIFF mode");
    }

    @Test
    void aDatabaseThatHoldsAnythingElseIsNotWrittenTo() throws IOException {
        assumeTrue(neo4j instanceof StandIn, "Enterprise never borrows a database");
        for (String write : List.of("CREATE (:Person)", "MATCH (n:HeadwaterScratch) DELETE n", "MATCH (n) DELETE n")) {
            neo4j.run(write);
            String before = neo4j.current();
            assertThat(check()).isEqualTo(2);
            assertThat(neo4j.current()).isEqualTo(before);
        }
        assertThat(output.toString(UTF_8)).contains("nothing was written", "CREATE (:HeadwaterScratch)");
    }

    private int check() throws IOException {
        Map<String, String> config = new HashMap<>(neo4j.connection());
        config.putAll(Map.of("connector.class", "Neo4jSourceConnector", "neo4j.database", Neo4jServer.DATABASE));
        Path file = Files.writeString(folder.resolve("graph.json"), Json.MAPPER.writeValueAsString(config));
        PrintStream printed = new PrintStream(output, true, UTF_8);
        return CheckCommand.run(List.of(file.toString()), printed, printed);
    }
}
