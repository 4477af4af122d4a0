package io.headwater.cosmos.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.check.CheckCommand;
import io.headwater.cosmos.gateway.Gateway;
import io.headwater.rig.Json;
import io.headwater.rig.TestCertificates;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CosmosCheckTest {
    private final Gateway gateway = Gateway.start();
    private final ByteArrayOutputStream report = new ByteArrayOutputStream();
    private final ByteArrayOutputStream errors = new ByteArrayOutputStream();

    @TempDir
    Path folder;

    CosmosCheckTest() {
        TestCertificates.trustInThisJvm();
        gateway.createDatabase("shop").createContainer("items", 1, "/id");
    }

    @AfterEach
    void leftNothingBehindAndTouchedNothingElse() {
        try (gateway) {
            assertThat(gateway.databaseNames()).containsExactly("shop");
            assertThat(gateway.log(request -> request.path().contains("shop"))).isEmpty();
            assertThat(report.toString(UTF_8) + errors.toString(UTF_8))
                    .doesNotContain(gateway.key(), gateway.readOnlyKey());
        }
    }

    @Test
    void allThatTheManualListsIsReportedAndHoldsOnTheStandIn() throws IOException {
        assertThat(check(gateway.key())).as("%s%s", report, errors).isZero();

        assertThat(report.toString(UTF_8)).endsWith("9 hold, 0 broken, 8 untried, 0 errors.\n");
        List<String> listed = Files.readAllLines(Path.of("docs/cosmos.md")).stream()
                .dropWhile(line -> !line.startsWith("| Assumption"))
                .skip(2)
                .takeWhile(line -> line.startsWith("|"))
                .map(line -> line.split("\\|", -1)[1].strip())
                .toList();
        assertThat(assumptions("HOLDS|UNTRIED")).isEqualTo(listed);
    }

    @Test
    void anAccountThatCutsTransactionsAndLacksAFeedIsReportedSo() throws IOException {
        gateway.withNewContainers(container -> container.withCutTransactions().withoutAllVersions());

        assertThat(check(gateway.key())).isEqualTo(1);
        assertThat(assumptions("BROKEN")).containsExactly("A transaction shares one LSN and stays in one page");
        assertThat(assumptions("HOLDS")).contains("The all-versions feed answers 400 where it is off");
        assertThat(report.toString(UTF_8))
                .contains(
                        "A page had 1 of its 5 items.",
                        "lacks the all-versions feed",
                        "6 hold, 1 broken, 10 untried, 0 errors.");
    }

    @Test
    void aReadOnlyKeyIsNamedAsTheCause() throws IOException {
        assertThat(check(gateway.readOnlyKey())).isEqualTo(2);
        assertThat(errors.toString(UTF_8)).contains("Nothing was checked", "read-write account key");
    }

    private int check(String key) throws IOException {
        Path file = Files.writeString(
                folder.resolve("connector.json"),
                Json.print(Map.of(
                        "connector.class",
                        "CosmosDbSource",
                        "cosmos.endpoint",
                        gateway.endpoint(),
                        "cosmos.key",
                        key,
                        "cosmos.database",
                        "shop")));
        return CheckCommand.run(
                List.of(file.toString()), new PrintStream(report, true, UTF_8), new PrintStream(errors, true, UTF_8));
    }

    private List<String> assumptions(String results) {
        return report.toString(UTF_8)
                .lines()
                .filter(line -> line.matches("(" + results + ") .*"))
                .map(line -> line.split(" +", 2)[1])
                .toList();
    }
}
