package io.headwater.cosmos;

import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.azure.core.exception.ClientAuthenticationException;
import com.azure.identity.ClientSecretCredential;
import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import io.headwater.cosmos.client.CosmosConnection;
import io.headwater.cosmos.config.CosmosConnectionConfig;
import io.headwater.cosmos.gateway.Access;
import io.headwater.cosmos.gateway.Gateway;
import io.headwater.cosmos.position.ContinuationToken;
import io.headwater.cosmos.position.CosmosPosition;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.cosmos.position.HashRange;
import io.headwater.cosmos.position.Segment;
import io.headwater.model.Table;
import io.headwater.rig.Ports;
import io.headwater.spi.Database;
import io.headwater.spi.Meters;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

/** Each mistake is reported on its own setting, with its fix. No test here asks Entra ID for a token. */
class CosmosValidatorTest {
    private static final String[] PRINCIPAL = {
        "cosmos.key=",
        "cosmos.auth=Service Principal",
        "cosmos.tenant.id=tenant",
        "cosmos.client.id=app",
        "cosmos.client.secret=s3cret"
    };

    private final Gateway gateway = TestAccount.standIn().gateway();
    private final TestDatabase database = TestAccount.standIn().newDatabase();
    private final TestContainer items = database.container("items", 2, "/id");

    @AfterEach
    void drop() {
        database.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cosmos.endpoint=http://localhost                    | cosmos.endpoint      | https://
            cosmos.endpoint=AccountEndpoint=x;AccountKey=s3cret | cosmos.endpoint      | AccountKey in cosmos.key
            cosmos.key=                                         | cosmos.key           | read-only
            cosmos.key=s3cret!                                  | cosmos.key           | Base64
            cosmos.client.secret=s3cret                         | cosmos.client.secret | service-principal
            cosmos.auth=managed_identity                        | cosmos.key           | uses no key
            cosmos.database=a/b                                 | cosmos.database      | one database
            cosmos.feed=All-Versions & start.from=earliest      | start.from           | snapshot, now or position
            cosmos.feed=all versions & start.from=time & start.time=2026-01-01 | start.from | can't start in the past
            start.from=position & start.position=garbage        | start.position       | /offsets
            start.from=position & start.position={"offsets":[]} | start.position       | holds no position
            updates=changes                                     | updates              | updates=whole
            updates=both                                        | updates              | updates=whole
            on.image.missing=fail                               | on.image.missing     | all-versions
            operations=create,delete                            | operations           | all-versions
            operations=delete                                   | operations           | cosmos.delete.when
            kafka.bootstrap.servers=                            | kafka.bootstrap.servers | operations=create,update
            reconcile.interval=off                              | reconcile.interval   | cosmos.feed=all-versions
            on.stale.rows=keep                                  | on.stale.rows        | cosmos.delete.when
            """)
    void withoutConnecting(String settings, String key, String fix) {
        CosmosType type = new CosmosType();
        assertOne(type.check(OpenSource.settings(type, database.config(settings.split(" & ", -1)))), key, fix);
    }

    @Test
    void settingsAsPeopleTypeThemWork() {
        assertThat(problems(database.config(
                        "cosmos.endpoint= " + gateway.endpoint().replace("https://", ""),
                        "cosmos.key= " + gateway.readOnlyKey() + "\n",
                        "cosmos.feed=ALL_VERSIONS",
                        "cosmos.include= items, ",
                        "cosmos.regions=" + Gateway.REGION + ",")))
                .isEmpty();
    }

    @Test
    void aWrongKey() {
        String key = Gateway.foreignKey();
        List<ConfigProblem> problems = problems(database.config("cosmos.key=" + key));
        assertOne(problems, "cosmos.key", "rejects the credentials");
        assertThat(problems.get(0).message()).doesNotContain(key);
    }

    @Test
    void anEndpointWhereNothingListens() {
        assertOne(
                problems(database.config("cosmos.endpoint=https://localhost:" + Ports.free())),
                "cosmos.endpoint",
                "can't be reached");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            fields.exclude=note & fields.include=price            | fields.include | address.city
            fields.exclude=address & fields.include=address,price | fields.exclude | address.city
            key.fields=sku & key.unique=true                      | key.unique     | old state
            key.fields=id & key.unique=true                       | key.unique     | could erase another
            key.fields=address.city & key.unique=true             | key.unique     | could erase another
            key.fields=sku & cosmos.feed=all-versions             | key.fields     | operations=create,update
            """)
    void whatThePartitionKeyOrTheFeedCannotHonour(String settings, String key, String phrase) {
        database.container("shops", 1, "/address/city");
        Map<String, String> config = database.config(settings.split(" & ", -1));
        config.put("cosmos.include", "shops");
        assertOne(problems(config), key, phrase);
        config.putAll(Map.of("fields.include", "address.city", "fields.exclude", "", "key.fields", "address.city,id"));
        config.put("key.unique", "true");
        assertThat(problems(config)).isEmpty();
    }

    @Test
    void aMarkForAContainerThatIsNotThere() {
        assertOne(problems(database.config("cosmos.delete.when=status:deleted")), "cosmos.delete.when", "'status'");
        assertThat(problems(database.config("cosmos.delete.when=items:gone, later*:gone, ttl")))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"operations=create,update", "cosmos.feed=all-versions", "cosmos.delete.when=ttl"})
    void eachOtherFixForUnseenDeletesNeedsNoKafka(String fix) {
        assertThat(problems(database.config("kafka.bootstrap.servers=", fix))).isEmpty();
    }

    @Test
    void aContainerWhoseDeletesNothingWouldShow() {
        database.container("unmarked", 1, "/id");
        assertOne(
                problems(database.config("kafka.bootstrap.servers=", "cosmos.delete.when=items:ttl")),
                "kafka.bootstrap.servers",
                ".unmarked would stay");
        assertOne(problems(database.config("key.fields=sku")), "key.fields", "operations=create,update");
    }

    @Test
    void aMissingDatabase() {
        assertOne(problems(database.config("cosmos.database=nowhere")), "cosmos.database", "no database named");
    }

    @Test
    void aFeedThatTheAccountLacks() {
        items.standIn().withoutAllVersions();
        assertOne(problems(database.config("cosmos.feed=all-versions")), "cosmos.feed", "continuous backup");
    }

    @Test
    void aFeedThatOnlyOneOfManyContainersOrPartitionsLacks() {
        Map<String, String> config = database.config("cosmos.feed=all-versions");
        List.of("a", "b", "c").forEach(name -> database.container(name, 1, "/id"));
        database.container("last", 1, "/id").standIn().withoutAllVersions();
        assertOne(problems(config), "cosmos.feed", "continuous backup");

        config.put("cosmos.exclude", "last");
        items.standIn().split(1);
        items.standIn().merge(1);
        assertOne(problems(config), "cosmos.feed", "merged");
    }

    @Test
    void aPositionThatTheTaskCouldNotStartFrom() {
        String rid = items.sdk().read().getProperties().getResourceId();
        CosmosPosition feed = new CosmosPosition(rid, FeedMode.ALL_VERSIONS, 0, List.of());
        Map<String, String> config = database.config("cosmos.feed=all-versions", "start.from=position");
        config.put("start.position", ContinuationToken.resuming(feed, Segment.after(new HashRange("", "10"), 1)));
        assertOne(problems(config), "start.position", "has nothing for range");

        config.put("start.position", ContinuationToken.resuming(feed, Segment.after(HashRange.ALL, 1)));
        assertThat(problems(config)).isEmpty();
        items.standIn().advance();
        items.standIn().expireHistory();
        assertOne(problems(config), "start.position", "no longer reaches back");
    }

    @Test
    void aRoleOnOneContainerIsEnoughWhereThatContainerIsNamed() {
        database.container("other", 1, "/id");
        TokenCredential reader = token(gateway.issueToken(Access.READ, items.standIn()));
        CosmosType type = new CosmosType(connection -> reader);
        Map<String, String> config = database.config(PRINCIPAL);
        for (String include : List.of("items", database.name() + ".items")) {
            config.put("cosmos.include", include);
            assertThat(problems(type, config)).isEmpty();
            try (Database connected = type.connect(OpenSource.settings(type, config), Meters.NONE)) {
                assertThat(connected.tables()).containsExactly(new Table(database.name(), "items"));
            }
        }
        for (String include : List.of("item*", "items,other")) {
            config.put("cosmos.include", include);
            assertOne(problems(type, config), "cosmos.auth", "without wildcards");
        }
    }

    @Test
    void aPositionOfAnotherContainerOrFeed() {
        String token = ContinuationToken.now("other", FeedMode.LATEST, HashRange.ALL);
        Map<String, String> config = database.config("start.from=position", "start.position=" + token);
        assertOne(problems(config), "start.position", "none of the included containers");
        config.put("cosmos.feed", "all-versions");
        assertOne(problems(config), "start.position", "other change feed");
    }

    @Test
    void aPrincipalThatMayReadFollowsTheFeed() {
        List<String> scopes = new CopyOnWriteArrayList<>();
        TokenCredential reader = token(gateway.issueToken(Access.READ));
        CosmosType type = new CosmosType(connection -> request -> {
            scopes.addAll(request.getScopes());
            return reader.getToken(request);
        });
        try (OpenSource source = new OpenSource(type, database.config(PRINCIPAL))) {
            String start = source.start();
            items.upsert("{'id':'a'}");
            assertThat(source.drain(start).ids()).containsExactly("a");
        }
        assertThat(scopes).containsOnly("https://localhost/.default");
    }

    @Test
    void aPrincipalWithoutARoleOrAToken() {
        for (Access access : List.of(Access.NONE, Access.METADATA)) {
            assertOne(problems(token(gateway.issueToken(access))), "cosmos.auth", "Built-in Data Reader");
        }
        assertOne(problems(token("of another tenant")), "cosmos.auth", "cosmos.tenant.id");
        assertOne(
                problems(request ->
                        Mono.error(new ClientAuthenticationException("AADSTS7000215: Invalid secret", null))),
                "cosmos.auth",
                "AADSTS7000215");
    }

    @Test
    void aServicePrincipalNeedsAllThreeSettings() {
        CosmosType type = new CosmosType();
        assertThat(type.check(
                        OpenSource.settings(type, database.config("cosmos.key=", "cosmos.auth=service-principal"))))
                .extracting(ConfigProblem::setting)
                .containsExactlyInAnyOrder("cosmos.tenant.id", "cosmos.client.id", "cosmos.client.secret");
        assertThat(CosmosConnection.entraId(
                        new CosmosConnectionConfig(OpenSource.settings(type, database.config(PRINCIPAL)))))
                .isInstanceOf(ClientSecretCredential.class);
    }

    private static TokenCredential token(String token) {
        return request -> Mono.just(new AccessToken(token, OffsetDateTime.MAX.minusYears(1)));
    }

    private List<ConfigProblem> problems(TokenCredential credential) {
        return problems(new CosmosType(connection -> credential), database.config(PRINCIPAL));
    }

    private static List<ConfigProblem> problems(Map<String, String> config) {
        return problems(new CosmosType(), config);
    }

    private static List<ConfigProblem> problems(CosmosType type, Map<String, String> config) {
        HeadwaterConfig settings = OpenSource.settings(type, config);
        List<ConfigProblem> offline = type.check(settings);
        return offline.isEmpty() ? type.probe(settings) : offline;
    }

    private static void assertOne(List<ConfigProblem> problems, String setting, String phrase) {
        assertThat(problems).singleElement().satisfies(problem -> {
            assertThat(problem.message()).contains(phrase).doesNotContain("s3cret");
            assertThat(problem.setting()).isEqualTo(setting);
        });
    }
}
