package io.headwater.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.Table;
import io.headwater.mongodb.config.MongoConfig;
import io.headwater.mongodb.position.Buckets;
import io.headwater.mongodb.position.MongoPosition;
import io.headwater.mongodb.position.MongoSplitId;
import io.headwater.mongodb.snapshot.IdRange;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DocumentKey;
import io.headwater.mongodb.value.IndexHash;
import io.headwater.spi.optional.SplitHandover.Share;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.ConfigException;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who owns what under {@code mongodb.splits}, and after it has changed. Nothing here connects. */
class SplitsTest {
    private static final Table ORDERS = new Table("shop", "orders");
    private static final Table USERS = new Table("shop", "users");

    private static BsonSlice id(Object json) {
        return BsonSlice.of(BsonDocument.parse("{_id: " + json + "}")).require("_id");
    }

    /** The hashes are a server's. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            1                        | 5902408780260971510
            1.5                      | 5902408780260971510
            {$numberDecimal: '1.00'} | 5902408780260971510
            'a'                      | 2780795045148116090
            {a: 1}                   | -8705610352600103477
            null                     | 2338878944348059895
            {$minKey: 1}             | 7961148599568647290
            1e300                    | 921523596458303250
            NaN                      | 4854801880128277513
            """)
    void theHashIsTheServers(String json, long hash) {
        assertThat(IndexHash.of(id(json))).isEqualTo(hash);
    }

    @Test
    void aDecimalNaNIsInTheBucketThatAServerGave() {
        assertThat(Buckets.of(id("{a: {$numberDecimal: 'NaN'}}"))).isEqualTo(3515);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "7", "-3.5", "0.75", "4398046511104", "9007199254740992"})
    void equalNumbersAndTheirKeyHaveOneOwner(String number) {
        BsonSlice decimal = id("{$numberDecimal: '" + number + "'}");
        BsonSlice ofKey = DocumentKey.ofIdentity(new DocumentKey(decimal, Map.of()).identity())
                .id();

        assertThat(List.of(id(number), id("{$numberDouble: '" + number + "'}"), ofKey))
                .extracting(Buckets::of)
                .containsOnly(Buckets.of(decimal));
    }

    @Test
    void idsThatOnlyGrowAreSharedEvenly() {
        List<IntFunction<Object>> kinds = List.of(
                n -> n,
                n -> (1L << 60) + 4096L * n,
                n -> n / 32_000.0,
                n -> "'order-%08d'".formatted(n),
                n -> "{$oid: '65f0a1b2c3d4e5f6%08x'}".formatted(n),
                n -> "{$uuid: '" + new UUID(0x0190_0000_0000_7000L + ((long) n << 16), 1L << 63) + "'}",
                n -> "{tenant: 'a', n: " + n + "}");
        for (IntFunction<Object> kind : kinds) {
            int[] buckets = IntStream.range(0, 32_000)
                    .map(n -> Buckets.of(id(kind.apply(n))))
                    .toArray();
            for (int count : List.of(2, 3, 8, 64)) {
                List<Long> shares = MongoSplitId.all(count, "shop.orders")
                        .map(split -> IntStream.of(buckets)
                                .filter(split.bucketsOf(ORDERS)::has)
                                .count())
                        .toList();
                long mean = buckets.length / count;

                assertThat(shares.stream().mapToLong(share -> share).sum()).isEqualTo(buckets.length);
                assertThat(shares)
                        .as("%d parts of ids like %s", count, kind.apply(1))
                        .allSatisfy(share -> assertThat(share).isBetween(mean * 8 / 10, mean * 12 / 10));
            }
        }
    }

    /** Under each choice of splits some run for a while, and others never store an offset. */
    @Test
    void changesOfTheSplitsLoseAndRepeatNothing() {
        for (int seed = 0; seed < 60; seed++) {
            Random random = new Random(seed);
            History history = new History();
            for (int round = 0; round < 6; round++) {
                int count = 1 + random.nextInt(5);
                String divided =
                        count == 1 || random.nextInt(4) == 0 ? null : count == 2 ? "shop.users" : "shop.orders";
                MongoSplitId.all(count, divided)
                        .filter(split -> random.nextInt(4) > 0)
                        .forEach(split -> history.run(split, random.nextInt(History.END), random.nextInt(3)));
            }
            MongoSplitId.all(7, "shop.orders").forEach(split -> history.run(split, History.END, History.END));

            assertThat(history.sent.values()).as("seed %d", seed).containsOnly(1);
            assertThat(history.sent)
                    .as("seed %d", seed)
                    .hasSize(2 * History.IDS.size() * (History.END + History.RANGES));
        }
    }

    /** Every document of both collections changes each second, and stands for a row in each range of a snapshot. */
    private static final class History {
        static final int END = 12;
        static final int RANGES = 4;
        static final List<BsonSlice> IDS =
                IntStream.range(0, 30).mapToObj(SplitsTest::id).toList();

        private record Stored(int generation, String position, Map<Table, List<String>> unread) {}

        final Map<String, Integer> sent = new HashMap<>();
        private final Map<MongoSplitId, Stored> offsets = new HashMap<>();

        void run(MongoSplitId split, int untilSecond, int ranges) {
            List<String> known = split.predecessors();
            Map<MongoSplitId, MongoPosition> former = new LinkedHashMap<>();
            offsets.keySet().stream()
                    .filter(other -> other.equals(split) || known.contains(other.id()))
                    .sorted(Comparator.comparing((MongoSplitId other) -> -offsets.get(other).generation)
                            .thenComparing(MongoSplitId::id))
                    .forEach(other -> former.put(other, MongoPosition.parse(offsets.get(other).position)));
            List<MongoSplitId> owners = List.copyOf(former.keySet());
            MongoPosition start = MongoPosition.from(new BsonTimestamp(1, 0)).in(split);
            boolean resumes = !owners.isEmpty() && owners.get(0).equals(split);
            MongoPosition from = owners.isEmpty()
                    ? start
                    : resumes ? former.get(split) : MongoPosition.inherited(split, former, () -> start);
            Map<Table, List<String>> unread = new HashMap<>();
            for (Table table : List.of(ORDERS, USERS)) {
                unread.put(table, snapshot(table, new BucketShares(split, owners), ranges));
            }
            int generation = owners.isEmpty() ? 0 : offsets.get(owners.get(0)).generation + (resumes ? 0 : 1);
            offsets.put(
                    split,
                    new Stored(generation, stream(split, from, untilSecond).text(), unread));
        }

        private MongoPosition stream(MongoSplitId split, MongoPosition from, int untilSecond) {
            MongoPosition position = from;
            for (int second = from.time().getTime(); second <= untilSecond; second++) {
                String token = MongoPosition.from(new BsonTimestamp(second, 0)).data() + "04";
                for (Table table : List.of(ORDERS, USERS)) {
                    for (BsonSlice id : IDS) {
                        if (split.bucketsOf(table).has(id) && position.lacks(token, table, () -> id)) {
                            sent.merge(table + " change " + second + " of " + id.number(), 1, Integer::sum);
                        }
                    }
                }
                position = position.reaching(token, null, "");
            }
            return position;
        }

        private List<String> snapshot(Table table, BucketShares shares, int ranges) {
            Map<String, Stored> byId =
                    shares.former().stream().collect(Collectors.toMap(MongoSplitId::id, offsets::get));
            List<String> left = new ArrayList<>();
            for (Share share : shares.of(table)) {
                left.addAll(share.narrow(
                        share.owner() != null
                                ? byId.get(share.owner()).unread.get(table)
                                : IntStream.range(0, RANGES)
                                        .mapToObj(n -> new IdRange(id(n), id(n + 1), List.of()).text())
                                        .toList()));
            }
            assertThat(left).doesNotHaveDuplicates();
            int read = ranges == END ? left.size() : Math.min(ranges, left.size());
            for (String text : left.subList(0, read)) {
                IdRange range = IdRange.parse(text);
                IDS.stream()
                        .filter(range.buckets()::has)
                        .forEach(id -> sent.merge(
                                table + " row " + range.from().number() + " of " + id.number(), 1, Integer::sum));
            }
            return left.subList(read, left.size());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mongodb.splits      | shop.orders                | as in shop.orders:4
            mongodb.splits      | shop.*:4                   | in full
            mongodb.splits      | shop.orders:4, shop.a:2    | a connector of its own
            mongodb.splits      | shop.orders:65             | from 1 to 64
            mongodb.exclude     | shop.orders                | is not captured
            mongodb.streams     | 2                          | Remove mongodb.streams
            record.format       | typed                      | schema.frozen=true
            record.transactions | true                       | record.transactions
            outbox.tables       | shop.orders                | outbox.tables
            record.layout       | debezium                   | record.layout
            key.fields          | shop.orders:number         | key.fields
            on.drop             | truncate                   | on.drop=delete
            fields.exclude      | shop.users:ssn             | a connector of its own
            """)
    void whatSplitsCannotHonourIsRefused(String setting, String value, String fix) {
        assertThat(refusals(config(setting, value))).contains(fix);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mongodb.splits | ' shop.orders : 4, ' | part-4-of-4
            mongodb.splits | shop.orders:1        | stream-1-of-1
            mongodb.splits | shop.a:b.c:2         | part-2-of-2
            fields.exclude | shop.orders:ssn      | part-4-of-4
            outbox.tables  | shop.outbox          | part-4-of-4
            """)
    void otherSettingsPass(String setting, String value, String lastSplit) {
        Map<String, String> config = config(setting, value);

        assertThat(refusals(config)).isEmpty();
        assertThat(new MongoConfig(ConnectorConfigs.parse(new MongoType(), config)).splitIds())
                .last()
                .extracting(MongoSplitId::id)
                .isEqualTo(lastSplit);
    }

    private static Map<String, String> config(String setting, String value) {
        Map<String, String> config = new HashMap<>(Map.of(
                "mongodb.uri", "mongodb://127.0.0.1:1",
                "topic.prefix", "shop",
                "record.format", "json",
                "mongodb.splits", "shop.orders:4"));
        config.put(setting, value);
        return config;
    }

    private static String refusals(Map<String, String> config) {
        try {
            return new MongoType()
                    .check(ConnectorConfigs.parse(new MongoType(), config)).stream()
                            .map(problem -> problem.message())
                            .collect(Collectors.joining(" "));
        } catch (ConfigException e) {
            return e.getMessage();
        }
    }
}
