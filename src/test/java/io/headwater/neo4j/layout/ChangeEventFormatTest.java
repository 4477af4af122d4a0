package io.headwater.neo4j.layout;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.validation.ConfigValidator;
import io.headwater.model.Operation;
import io.headwater.model.Table;
import io.headwater.neo4j.Neo4jType;
import io.headwater.neo4j.config.Neo4jConfig;
import io.headwater.neo4j.config.Selection;
import io.headwater.neo4j.value.Entity;
import io.headwater.neo4j.value.KeyConstraints;
import io.headwater.neo4j.value.Neo4jEvent;
import io.headwater.neo4j.value.Neo4jRow;
import io.headwater.record.config.RecordConfig;
import io.headwater.rig.Json;
import io.headwater.spi.layout.PeerRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.junit.jupiter.api.Test;
import org.neo4j.driver.Value;
import org.neo4j.driver.Values;

class ChangeEventFormatTest {
    private static final Path SAMPLES = Path.of("../shared/data/neo4j-events");
    private static final ZonedDateTime TIME = ZonedDateTime.parse("2026-05-01T08:00:00.1Z");

    private final Map<String, String> settings = new HashMap<>(Map.of(
            "neo4j.uri", "bolt://127.0.0.1:1",
            "topic.prefix", "graph",
            "record.layout", "official",
            "neo4j.layout.payload", "compact",
            "neo4j.select.all", "(), ()-->()"));

    /** The samples are what the procedure gives. The connector spells two words out, and drops the database's name. */
    @Test
    void neo4jsOwnSampleEventsComeOutAsTheyAre() throws IOException {
        assumeTrue(Files.isDirectory(SAMPLES), "Neo4j's sample events are not at " + SAMPLES);
        try (Stream<Path> files = Files.list(SAMPLES)) {
            for (Path file : files.toList()) {
                JsonNode sample = Json.parse(Files.readString(file));
                Value event = Values.value(Json.MAPPER.convertValue(sample.get("event"), Map.class));
                Map<String, Object> metadata =
                        new HashMap<>(Values.value(Json.MAPPER.convertValue(sample.get("metadata"), Map.class))
                                .asMap());
                List.of("txStartTime", "txCommitTime")
                        .forEach(name -> metadata.put(name, ZonedDateTime.parse((String) metadata.get(name))));
                JsonNode written = json(write(state(event, "before"), state(event, "after"), event, metadata));

                String[] words =
                        file.getFileName().toString().toUpperCase(Locale.ROOT).split("D?\\.", -1);
                ((ObjectNode) sample.get("event")).put("eventType", words[0]).put("operation", words[1]);
                ((ObjectNode) sample.get("metadata")).remove("databaseName");
                assertThat(withoutNulls(written.get("event"))).isEqualTo(withoutNulls(sample.get("event")));
                assertThat(written.get("metadata")).isEqualTo(sample.get("metadata"));
            }
        }
    }

    @Test
    void compactHasConnectsTypesUnderNeo4jsNames() {
        Struct state = update(
                node(false, List.of(), Map.of("size", 1L, "gone", true)),
                node(
                        false,
                        List.of(),
                        Map.of(
                                "size", "large",
                                "days", List.of(LocalDate.of(2024, 2, 29)),
                                "none", List.of(),
                                "shape", Values.vector(new float[] {0.5f, 1}),
                                "place", Values.point(9157, 1, 2, 3))));

        Struct before = state.getStruct("before").getStruct("properties");
        Struct after = state.getStruct("after").getStruct("properties");
        assertThat(before).hasToString("Struct{gone=true,size=1}");
        assertThat(after)
                .hasToString("Struct{days=[2024-02-29],none=[],place=Struct{dimension=3,srid=9157,x=1.0,y=2.0,z=3.0},"
                        + "shape=[0.5, 1.0],size=large}");
        Schema schema = after.schema();
        assertThat(List.of(
                        schema.field("days").schema().valueSchema().name(),
                        schema.field("none").schema().valueSchema().name(),
                        schema.field("place").schema().name()))
                .containsExactly(
                        "org.neo4j.connectors.kafka.LocalDate",
                        "org.neo4j.connectors.kafka.NULL",
                        "org.neo4j.connectors.kafka.Point");
    }

    @Test
    void aDiffUpdateShowsOnlyWhatDiffers() {
        Struct state = update(
                node(true, List.of("New", "Shop"), Map.of("no", 7L, "town", "Bodø", "size", Values.NULL)),
                node(true, List.of("Open", "Shop"), Map.of("no", 7L, "town", "Alta", "size", 2L)));

        assertThat(state)
                .hasToString("Struct{before=Struct{labels=[New],properties=Struct{town=Bodø}},"
                        + "after=Struct{labels=[Open],properties=Struct{size=2,town=Alta}}}");
    }

    @Test
    void rulesHoldForKeysAndWithinValues() {
        settings.putAll(Map.of(
                "neo4j.select.all", "(:Shop{-code})",
                "neo4j.layout.payload", "extended",
                "fields.exclude", "**.pin, place.x",
                "fields.mask", "tags:constant(x)"));
        Entity shop = node(
                false,
                List.of("Shop"),
                Map.of(
                        "no",
                        7L,
                        "pin",
                        "hidden",
                        "code",
                        "hidden",
                        "tags",
                        List.of("hidden"),
                        "place",
                        Values.point(7203, 4242, 2)));
        Value keys = Values.value(Map.of(
                "keys",
                Map.of(
                        "Shop",
                        List.of(Map.of("no", 7L), Map.of("pin", "hidden", "no", 7L), Map.of("code", "hidden")))));

        PeerRecord record = write(null, shop, keys, Map.of("txStartTime", TIME, "txCommitTime", TIME));

        assertThat(record.value().toString())
                .doesNotContain("hidden", "4242", "pin", "code")
                .contains("keys=Struct{Shop=[Struct{no=Struct{type=I64,I64=7}}]}", "LS=[x]");
    }

    @Test
    void whatTheLayoutCannotHonourIsRefused() {
        settings.putAll(Map.of("fields.exclude", "_labels", "neo4j.layout.key", "al:skip"));

        assertThatThrownBy(this::parsed).hasMessageContainingAll("always shows labels", "There is no table al.");
    }

    @Test
    void aRuleForEveryTableHoldsForTheKeysOfEndsWhereNoTableHasNodes() {
        settings.putAll(Map.of("neo4j.select.all", "()-->()", "fields.exclude", "ssn", "fields.mask", "mail"));
        Entity.Endpoint person = new Entity.Endpoint("4:x:1", List.of("Person"), Map.of());
        Entity knows = new Entity(
                "5:x:1", List.of(), new Entity.Relationship("KNOWS", person, person), Values.value(Map.of()), false);
        Map<String, Object> end = Map.of(
                "keys", Map.of("Person", List.of(Map.of("no", 7L), Map.of("ssn", "hidden"), Map.of("mail", "hidden"))));
        PeerRecord record = write(
                null,
                knows,
                Values.value(Map.of("start", end, "end", end)),
                Map.of("txStartTime", TIME, "txCommitTime", TIME));
        assertThat(record.value().toString()).doesNotContain("hidden", "ssn").contains("no=7", "mail=****");
    }

    @Test
    void anEmptyNameInATransactionsMetadataStopsNothing() {
        PeerRecord record = write(
                null,
                node(false, List.of(), Map.of()),
                Values.value(Map.of()),
                Map.of("txStartTime", TIME, "txCommitTime", TIME, "txMetadata", Map.of("", "app")));
        assertThat(json(record).at("/metadata/txMetadata/_").asText()).isEqualTo("app");
    }

    private Struct update(Entity before, Entity after) {
        PeerRecord record =
                write(before, after, Values.value(Map.of()), Map.of("txStartTime", TIME, "txCommitTime", TIME));
        json(record);
        return ((Struct) record.value()).getStruct("event").getStruct("state");
    }

    private PeerRecord write(Entity before, Entity after, Value reported, Map<String, Object> metadata) {
        Map<String, Object> details = new HashMap<>(reported.asMap());
        details.put("metadata", metadata);
        Neo4jEvent event = new Neo4jEvent(
                "id",
                new Neo4jEvent.Transaction(1, 0, "", "", Values.NULL),
                0,
                before,
                after,
                Values.value(details),
                0);
        HeadwaterConfig config = parsed();
        Selection selection =
                new Neo4jConfig(config).all().get(0).showing(() -> new KeyConstraints(Map.of(), Map.of()));
        Neo4jRow was = selection.row(before);
        Neo4jRow is = selection.row(after);
        Table table = new Table("neo4j", "all");
        List<PeerRecord> records = new ArrayList<>();
        new RecordConfig(config)
                .peerLayout()
                .format(table, "all")
                .write(
                        (is == null ? was : is)
                                .arrives(
                                        table, Operation.UPDATE, selection.describe(event.origin(), event, was, is), 0),
                        null,
                        records);
        return records.get(0);
    }

    private HeadwaterConfig parsed() {
        return new ConfigValidator(new Neo4jType()).settings(settings);
    }

    private static Entity node(boolean partial, List<String> labels, Map<String, Object> properties) {
        return new Entity("4:x:1", labels, null, Values.value(properties), partial);
    }

    private static Entity state(Value event, String side) {
        Value state = event.get("state").get(side);
        Entity.Relationship link = event.get("type").isNull()
                ? null
                : new Entity.Relationship(event.get("type").asString(), end(event.get("start")), end(event.get("end")));
        return state.isNull()
                ? null
                : new Entity(
                        event.get("elementId").asString(),
                        Entity.sorted(state.get("labels")),
                        link,
                        state.get("properties"),
                        false);
    }

    private static Entity.Endpoint end(Value end) {
        return new Entity.Endpoint(end.get("elementId").asString(), Entity.sorted(end.get("labels")), Map.of());
    }

    private static JsonNode json(PeerRecord record) {
        try (JsonConverter converter = new JsonConverter()) {
            converter.configure(Map.of("schemas.enable", "false"), false);
            return Json.MAPPER.readTree(converter.fromConnectData("all", record.valueSchema(), record.value()));
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    private static JsonNode withoutNulls(JsonNode node) {
        if (node instanceof ObjectNode object) {
            object.removeNulls();
        }
        node.forEach(ChangeEventFormatTest::withoutNulls);
        return node;
    }
}
