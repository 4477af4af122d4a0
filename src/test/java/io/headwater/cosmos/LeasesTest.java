package io.headwater.cosmos;

import static io.headwater.cosmos.TestContainer.item;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.cosmos.models.CosmosChangeFeedRequestOptions;
import com.azure.cosmos.models.FeedRange;
import com.azure.cosmos.models.FeedResponse;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import io.headwater.cosmos.position.ContinuationToken;
import io.headwater.cosmos.position.Segment;
import io.headwater.rig.Json;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Leases as {@code start.position}. They are built from the formats in the SDKs' source, with checkpoints that the real SDK read. */
class LeasesTest {
    private final TestDatabase database = TestAccount.standIn().newDatabase();
    private final TestContainer items = database.container("items", 2, "/id");
    private final CosmosType type = new CosmosType();

    enum Writer {
        DOTNET_0,
        DOTNET_0_WITHOUT_BOUNDS,
        DOTNET_1,
        JAVA_0,
        JAVA_1
    }

    @AfterEach
    void drop() {
        database.close();
    }

    @ParameterizedTest
    @EnumSource
    void goesOnFromTheCheckpointsEvenAfterSplits(Writer writer) {
        write("old");
        List<Object> leases = leases(writer, "", items, false);
        List<String> later = write("new");
        items.standIn().split(0);
        items.standIn().split(0);
        later.addAll(write("newer"));

        assertThat(idsAfter(config(leases))).containsExactlyInAnyOrderElementsOf(later);
    }

    @Test
    void leasesWithoutBoundsSkipNothingAfterAMerge() {
        write("old");
        List<Object> leases = leases(Writer.JAVA_0, "", items, false);
        List<String> later = write("new");
        items.standIn().merge(0);

        assertThat(idsAfter(config(leases))).containsAll(later);
    }

    @Test
    void aRangeWithoutACheckpointIsReadFromItsBeginning() {
        List<String> old = write("old");
        List<Object> leases = leases(Writer.DOTNET_0, "", items, false);
        ((ObjectNode) leases.get(1)).putNull("ContinuationToken");

        assertThat(idsAfter(config(leases))).isNotEmpty().isSubsetOf(old).hasSizeLessThan(old.size());
    }

    @Test
    void theFeedMustBeThatOfTheLeases() {
        Map<String, String> config = config(leases(Writer.DOTNET_1, "", items, true));
        List<String> later = write("new");
        assertRefused(config, "other change feed");

        config.put("cosmos.feed", "all-versions");
        assertThat(idsAfter(config)).containsExactlyInAnyOrderElementsOf(later);
    }

    @Test
    void leasesOfOtherContainersAreLeftAlone() {
        write("old");
        TestContainer other = database.container("other", 1, "/id");
        List<Object> leases = leases(Writer.DOTNET_0, "a", other, true);
        leases.addAll(leases(Writer.JAVA_1, "b", other, true));
        assertRefused(config(leases), "none of the included containers");

        leases.addAll(leases(Writer.DOTNET_0, "c", items, false));
        List<String> later = write("new");
        assertThat(idsAfter(config(leases))).containsExactlyInAnyOrderElementsOf(later);
    }

    @ParameterizedTest
    @EnumSource
    void severalProcessorsOfOneContainerAreNeverChosenBetween(Writer writer) {
        List<Object> leases = leases(writer, "billing", items, false);
        write("between");
        leases.addAll(leases(Writer.JAVA_1, "search", items, false));

        assertRefused(config(leases), "2 processors", "billinglocalhost_", "searchlocalhost_");
        assertThatThrownBy(() -> read(config(leases))).hasMessageContaining("STARTSWITH");
    }

    /** The marker, and then one lease for each partition, checkpointed at the present. */
    private List<Object> leases(Writer writer, String prefix, TestContainer container, boolean allVersions) {
        String stem = prefix + "localhost_"
                + (writer == Writer.JAVA_0
                        ? database.name() + "_" + container.standIn().name()
                        : "q8pXAA==_" + container.sdk().read().getProperties().getResourceId());
        List<Object> leases = new ArrayList<>(List.of(Map.of("id", stem + ".info")));
        Iterator<String> ids = container.standIn().partitionIds().iterator();
        for (FeedRange feedRange : container.sdk().getFeedRanges()) {
            CosmosChangeFeedRequestOptions now = CosmosChangeFeedRequestOptions.createForProcessingFromNow(feedRange);
            FeedResponse<JsonNode> page = container
                    .sdk()
                    .queryChangeFeed(allVersions ? now.allVersionsAndDeletes() : now, JsonNode.class)
                    .iterableByPage()
                    .iterator()
                    .next();
            Segment at = ContinuationToken.parse(page.getContinuationToken())
                    .segments()
                    .get(0);
            boolean byRange = writer == Writer.DOTNET_1 || writer == Writer.JAVA_1;
            String name = byRange ? at.range().toString() : ids.next();
            ObjectNode lease = item("{'Owner':null}")
                    .put("id", stem + ".." + name)
                    .put(writer == Writer.DOTNET_0_WITHOUT_BOUNDS ? "PartitionId" : "LeaseToken", name)
                    .put(
                            "ContinuationToken",
                            writer == Writer.JAVA_1
                                    ? page.getContinuationToken()
                                    : "\"" + at.cursor().lsn() + "\"");
            if (writer == Writer.DOTNET_0 || writer == Writer.DOTNET_1) {
                lease.put("version", byRange ? 1 : 0)
                        .put("Mode", allVersions ? "Full-Fidelity Feed" : "Incremental Feed");
                lease.withObject("/FeedRange/Range")
                        .put("min", at.range().min())
                        .put("max", at.range().max());
            }
            leases.add(lease);
        }
        return leases;
    }

    private Map<String, String> config(List<Object> leases) {
        return database.config("cosmos.include=items", "start.from=position", "start.position=" + Json.print(leases));
    }

    private List<ConfigProblem> problems(Map<String, String> config) {
        HeadwaterConfig settings = OpenSource.settings(type, config);
        List<ConfigProblem> offline = type.check(settings);
        return offline.isEmpty() ? type.probe(settings) : offline;
    }

    private void assertRefused(Map<String, String> config, String... phrases) {
        assertThat(problems(config)).singleElement().satisfies(problem -> {
            assertThat(problem.setting()).isEqualTo("start.position");
            assertThat(problem.message()).contains(phrases);
        });
    }

    private List<String> idsAfter(Map<String, String> config) {
        assertThat(problems(config)).isEmpty();
        return read(config);
    }

    private static List<String> read(Map<String, String> config) {
        try (OpenSource source = new OpenSource(config)) {
            return source.drain(source.start()).ids();
        }
    }

    private List<String> write(String stem) {
        List<String> ids = IntStream.range(0, 15).mapToObj(i -> stem + i).toList();
        ids.forEach(id -> items.upsert("{'id':'" + id + "'}"));
        return new ArrayList<>(ids);
    }
}
