package io.headwater.cosmos;

import io.headwater.cosmos.value.CosmosRow;
import io.headwater.record.Clashing;
import io.headwater.record.Lossless;
import io.headwater.record.Recovery;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ItemValuesTest {
    private static final String SCALARS = """
            [null, false, 0, -7, 9007199254740993, -9223372036854775808, 123456789012345678901234567890, 2.0, 0.1, -0.0,
             1.0E300, 4.9E-324, "", "text", "水\\u0000\\"", "half \\ud83c", "2017-11-01"]""";
    private static final Map<String, String> CONNECTION =
            Map.of("cosmos.endpoint", "https://localhost", "cosmos.key", "a2V5", "cosmos.database", "shop");

    @Test
    void clashingItemsAreRecoveredUnderSchemasThatOnlyGrow() {
        Recovery recovery = new Recovery((kind, value) -> {
            throw new AssertionError("JSON has no type " + kind);
        });
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            List<Lossless.Case> cases = Stream.generate(new Clashing(
                            random, Recovery.parse(SCALARS).valueStream().toList())::document)
                    .limit(20)
                    .map(item -> new Lossless.Case(new CosmosRow(item), item))
                    .toList();
            new Lossless(new CosmosType(), CONNECTION, recovery)
                    .check(cases, Map.of(), random)
                    .assertEachReadsAllOthers();
        }
    }
}
