package io.headwater.neo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.neo4j.standin.Neo4jServer.Mode;
import io.headwater.neo4j.standin.StandIn;
import io.headwater.rig.Ports;
import io.headwater.rig.Proxy;
import io.headwater.rig.Stack;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each mistake is reported on the setting that fixes it, before anything runs. */
class Neo4jValidatorIT {
    private final Neo4jServer neo4j = Neo4jServer.shared();

    @AfterEach
    void restore() {
        neo4j.mode(Mode.FULL);
    }

    @Test
    void aGoodConfigHasNoProblem() {
        assertThat(validate(Map.of("neo4j.select.my.people", "(:Person),", "neo4j.select.my.people.users", "ann")))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            neo4j.uri                    | http://127.0.0.1:7474        | schemes are neo4j and bolt
            neo4j.uri                    | bolt://me:hunter2@127.0.0.1  | holds no credentials
            neo4j.uri                    | bolt://127.0.0.1:76870       | 1 to 65535
            neo4j.password               | hunter2                      | refused the credentials
            neo4j.bearer.token           | hunter2                      | only one of
            neo4j.database               | neo4j, missing               | missing: The database does not exist
            neo4j.database               | system                       | no change feed
            neo4j.tls.ca.file            | /no/such.pem                 | every worker
            neo4j.select.people          | (:Person{name:})             | Column 15
            neo4j.select.nodes.operation | create                       | .operations
            neo4j.select.nodes.metadata  | app=shop                     | {app: 'shop'}
            neo4j.select.peple.changed   | name                         | no patterns
            """)
    void aWrongSetting(String setting, String value, String advice) {
        assertThat(only(setting, Map.of(setting, value))).contains(advice).doesNotContain("hunter2");
    }

    @Test
    void aPropertyThatChangesWillNotTell() {
        assertThat(only("key.fields", Map.of("neo4j.select.t", "(:Person{*,-id})", "key.fields", "t:id")))
                .contains("leaves out id");
        assertThat(only("key.fields", Map.of("neo4j.select.t", "()-->()", "key.fields", "_start.id, _end._id")))
                .contains("leaves out _start.id")
                .doesNotContain("_end");
        assertThat(only("neo4j.select.t", Map.of("neo4j.select.t", "(:Person {nickname: 'Ann'})-->()")))
                .contains("`nickname`", "key constraint");
    }

    @Test
    void aStartThatNeo4jCannotGive() {
        assertThat(only("start.from", Map.of("start.from", "time", "start.time", "2026-01-01")))
                .contains("earliest");
        assertThat(only("start.position", Map.of("start.from", "position", "start.position", "{\"lsn\": 5}")))
                .contains("db.cdc.current()");
    }

    @Test
    void aServerThatIsDownOrSilent() {
        for (String scheme : List.of("bolt", "neo4j")) {
            assertThat(only("neo4j.uri", Map.of("neo4j.uri", scheme + "://127.0.0.1:" + Ports.free())))
                    .contains("can't be reached", "refused");
        }
        try (Proxy proxy = new Proxy(URI.create(neo4j.uri()).getPort())) {
            proxy.blackHole();
            assertThat(only("neo4j.uri", Map.of("neo4j.uri", "bolt://127.0.0.1:" + proxy.port())))
                    .contains("can't be reached");
        }
    }

    @Test
    void aTokenOrATicketReachesTheServerWhichKnowsNeither() {
        for (String setting : List.of("neo4j.bearer.token", "neo4j.kerberos.ticket")) {
            assertThat(only(setting, Map.of("neo4j.password", "", setting, "aHVudGVyMg==")))
                    .contains("refused the credentials")
                    .doesNotContain("aHVudGVyMg");
        }
    }

    @Test
    void aTokenFileIsReadAndItsTokenReachesTheServer(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("token");
        Map<String, String> settings = Map.of("neo4j.password", "", "neo4j.bearer.token.file", file.toString());
        assertThat(only("neo4j.bearer.token.file", settings)).contains("every worker");
        Files.writeString(file, "eyJa.hunter2.s");
        assertThat(only("neo4j.bearer.token.file", settings))
                .contains("refused the credentials")
                .doesNotContain("hunter2");
    }

    @Test
    void aKeyOfAnotherLabelIsNoKey() {
        neo4j.run("CREATE CONSTRAINT elsewhere FOR (n:Elsewhere) REQUIRE n.code IS UNIQUE");
        try {
            assertThat(only("neo4j.select.t", Map.of("neo4j.select.t", "(:Person {+code})-->()")))
                    .contains("`code`");
        } finally {
            neo4j.run("DROP CONSTRAINT elsewhere");
        }
    }

    @Test
    void oneFailureThatPassesIsNoProblem() {
        assumeTrue(neo4j instanceof StandIn, "Only the stand-in fails on demand");
        ((StandIn) neo4j).failOnce("Neo.TransientError.General.DatabaseUnavailable");
        assertThat(validate(Map.of())).isEmpty();
    }

    @Test
    void aMissingPrivilege() {
        neo4j.createUser("unboosted", "unboosted-password", false);
        assertThat(only(
                        "neo4j.username",
                        Map.of("neo4j.username", "unboosted", "neo4j.password", "unboosted-password")))
                .contains("GRANT EXECUTE BOOSTED PROCEDURE db.cdc.query");
    }

    @Test
    void captureThatIsOff() {
        neo4j.mode(Mode.OFF);
        assertThat(only("neo4j.database", Map.of())).contains("txLogEnrichment 'FULL'");
    }

    @Test
    void diffModeWithWholeUpdates() {
        assumeFalse(neo4j instanceof StandIn, "Only Enterprise shows the mode in SHOW DATABASES");
        neo4j.mode(Mode.DIFF);
        assertThat(only("updates", Map.of())).contains("updates=changes", "txLogEnrichment 'FULL'");
    }

    private static String only(String setting, Map<String, String> settings) {
        Map<String, List<String>> problems = validate(settings);
        assertThat(problems).containsOnlyKeys(setting);
        return String.join("\n", problems.get(setting));
    }

    private static Map<String, List<String>> validate(Map<String, String> settings) {
        return Stack.exactlyOnce().validate(Followed.config(settings));
    }
}
