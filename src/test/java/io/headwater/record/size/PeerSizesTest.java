package io.headwater.record.size;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.record.layout.Payload;
import io.headwater.spi.layout.SchemaPool;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The bytes and the heap of values that no inferred schema has shaped: other connectors' records, and events. */
class PeerSizesTest {
    private final SchemaPool pool = new SchemaPool(unnamed -> null);

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noValueIsLargerInJsonThanItIsReckoned(boolean schemas) {
        SchemaAndValue named = pool.struct(false, Map.of("цена\"".repeat(50), number(1)));
        Schema withDefault = SchemaBuilder.string().defaultValue("false").build();
        List<SchemaAndValue> values = List.of(
                pool.struct(false, Map.of("items", pool.array(true, named.schema(), List.of(named.value())))),
                pool.struct(false, Map.of("snapshot", new SchemaAndValue(withDefault, "true"))),
                new SchemaAndValue(Schema.OPTIONAL_BYTES_SCHEMA, new byte[3000]));
        try (JsonConverter converter = new JsonConverter()) {
            converter.configure(Map.of("schemas.enable", schemas), false);
            for (SchemaAndValue value : values) {
                long size = converter.fromConnectData("t", value.schema(), value.value()).length;
                ConverterKind known = ConverterKind.of("JsonConverter", Boolean.toString(schemas));
                assertThat(known.size(value.value()).most()).isEqualTo(size);
                assertThat(ConverterKind.UNKNOWN.size(value.value()).most()).isGreaterThanOrEqualTo(size);
            }
        }
    }

    @Test
    void mapsAndListsOfAnyClassCountTowardsTheHeap() {
        SchemaBuilder wide = SchemaBuilder.struct();
        IntStream.range(0, 24).forEach(i -> wide.field("f" + i, Schema.OPTIONAL_INT64_SCHEMA));
        Schema item = wide.build();
        Schema map = SchemaBuilder.map(Schema.STRING_SCHEMA, item).build();
        assertHeapIsDeclared(row -> {
            Map<String, Object> properties = new LinkedHashMap<>();
            IntStream.range(0, 200).forEach(i -> properties.put("p" + i, new Struct(item)));
            return new SchemaAndValue(map, properties);
        });
        assertHeapIsDeclared(row -> pool.array(
                true,
                item,
                IntStream.range(0, 200).mapToObj(i -> new Struct(item)).toList()));
    }

    @Test
    void aSchemaThatOneRecordHasCountsTowardsItsHeap() {
        assertHeapIsDeclared(row -> {
            Map<String, SchemaAndValue> fields = new LinkedHashMap<>();
            IntStream.range(0, 200).forEach(i -> fields.put("user-" + row + "-" + i, number(1)));
            return pool.struct(false, fields);
        });
    }

    private static void assertHeapIsDeclared(IntFunction<SchemaAndValue> values) {
        PeerSizes sizes = new PeerSizes();
        long before = liveHeap();
        List<Payload> held = IntStream.range(0, 500)
                .mapToObj(values)
                .map(value -> sizes.payload(value.schema(), value.value()))
                .toList();
        assertThat(liveHeap() - before)
                .isLessThan(2 * held.stream().mapToLong(Payload::heapBytes).sum());
    }

    private static SchemaAndValue number(long value) {
        return new SchemaAndValue(Schema.INT64_SCHEMA, value);
    }

    private static long liveHeap() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
