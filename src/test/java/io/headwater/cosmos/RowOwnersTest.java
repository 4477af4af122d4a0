package io.headwater.cosmos;

import static org.assertj.core.api.Assertions.assertThat;

import com.azure.cosmos.models.PartitionKeyDefinitionVersion;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.model.Change;
import io.headwater.model.Identity;
import io.headwater.model.value.JsonText;
import io.headwater.model.value.Value;
import io.headwater.rig.Json;
import io.headwater.spi.optional.Divisible;
import io.headwater.spi.optional.IdentityDecoder;
import io.headwater.spi.optional.SharedTables;
import io.headwater.spi.optional.SharedTables.RowOwners;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What reconciliation knows of an item from its identity and its digest alone. */
class RowOwnersTest {
    private static final List<String> KEYS = Stream.concat(
                    Stream.of(
                            "null",
                            "true",
                            "false",
                            "{}",
                            "0",
                            "1.0",
                            "-2.5",
                            "1e300",
                            "9007199254740993",
                            "''",
                            "'[1]'",
                            "'ü🍐'",
                            "'" + "long".repeat(100) + "'"),
                    IntStream.range(0, 60).mapToObj(i -> "'key" + i + "'"))
            .toList();

    private final TestDatabase database = TestAccount.standIn().newDatabase();

    @AfterEach
    void drop() {
        database.close();
    }

    @ParameterizedTest
    @CsvSource({"V1,/k", "V2,/k", "V2,/k /deep/n"})
    void aRowBelongsToTheRangeWhoseFeedGivesIt(PartitionKeyDefinitionVersion hash, String paths) {
        TestContainer items = database.container("items", 3, hash, paths.split(" ", -1));
        items.standIn().split(1);
        KEYS.forEach(key -> items.upsert("{'id':'a','k':" + key + ",'deep':{'n':" + key.length() + "}}"));
        try (OpenSource source = new OpenSource(database.config("start.from=earliest"))) {
            Map<String, List<Change>> rows = rowsBySplit(source);
            assertThat(rows.keySet())
                    .hasSize(4)
                    .allMatch(split -> split.contains("05C1") == (hash == PartitionKeyDefinitionVersion.V1));
            assertThat(rows.values().stream().flatMap(List::stream)).hasSameSizeAs(KEYS);
            Function<Identity, Value> decoder = ((IdentityDecoder) source.database).identityFields(source.table);
            RowOwners all = owners(source, List.copyOf(rows.keySet()));

            assertThat(all.ownAll()).isTrue();
            rows.forEach((split, own) -> {
                RowOwners alone = owners(source, List.of(split));
                assertThat(alone.ownAll()).isFalse();
                assertThat(rows.values().stream()
                                .flatMap(List::stream)
                                .filter(row -> alone.splitOf(row.identity()) != null))
                        .isNotEmpty()
                        .containsExactlyElementsOf(own);
                assertThat(own).allMatch(row -> split.equals(all.splitOf(row.identity())));
                for (Change row : own) {
                    assertThat(asDoubles(decoder.apply(row.identity()))).isEqualTo(asDoubles(row.identityFields()));
                }
            });
        }
    }

    @Test
    void theRowsOfAContainerThatIsGoneHaveOneOwnerEachUntilAnotherComes() {
        TestContainer items = database.container("items", 3, PartitionKeyDefinitionVersion.V1, "/k");
        KEYS.forEach(key -> items.upsert("{'id':'a','k':" + key + "}"));
        try (OpenSource source = new OpenSource(database.config("start.from=earliest"))) {
            Map<String, List<Change>> rows = rowsBySplit(source);
            items.drop();
            List<RowOwners> tasks = rows.keySet().stream()
                    .map(split -> owners(source, List.of(split)))
                    .toList();

            rows.values().stream()
                    .flatMap(List::stream)
                    .forEach(row -> assertThat(tasks)
                            .filteredOn(task -> task.splitOf(row.identity()) != null)
                            .hasSize(1));
            assertThat(JsonText.of(((IdentityDecoder) source.database)
                            .identityFields(source.table)
                            .apply(Identity.of("key", "\\u005Cu1"))))
                    .isEqualTo("{\"id\":\"\\\\u1\"}");
            assertThat(tasks).allMatch(RowOwners::isCurrent);
            database.container("items", 1, PartitionKeyDefinitionVersion.V1, "/id");
            assertThat(tasks).noneMatch(RowOwners::isCurrent);
        }
    }

    @Test
    void bothFeedsGiveAnItemOneDigestUntilItIsWritten() {
        TestContainer items = database.container("items", 1, "/id");
        try (OpenSource source = new OpenSource(database.config("cosmos.feed=all-versions"))) {
            String start = source.start();
            items.upsert("{'id':'a','n':1}");
            items.upsert("{'id':'a','n':2}");
            OpenSource.Read stream = source.drain(start);
            String range = source.split.plan(source.table, 1).ranges().get(0);

            assertThat(source.snapshot(range, stream.end())
                            .get(0)
                            .change()
                            .after()
                            .digest())
                    .isEqualTo(stream.changes().get(1).after().digest())
                    .isNotEqualTo(stream.changes().get(0).after().digest());
        }
    }

    private static RowOwners owners(OpenSource source, List<String> splits) {
        return ((SharedTables) source.database).rowOwners(source.table, splits);
    }

    private static Map<String, List<Change>> rowsBySplit(OpenSource source) {
        Map<String, List<Change>> rows = new HashMap<>();
        ((Divisible) source.split)
                .successors(source::start)
                .forEach((split, start) ->
                        rows.put(split, source.drain(start.text()).changes()));
        return rows;
    }

    private static String asDoubles(Value fields) {
        ObjectNode json = (ObjectNode) Json.parse(JsonText.of(fields));
        return (json.path("k").isNumber() ? json.put("k", json.get("k").asDouble()) : json).toString();
    }
}
