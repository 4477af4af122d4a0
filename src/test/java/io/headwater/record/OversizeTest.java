package io.headwater.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.model.Operation;
import io.headwater.model.SourceException;
import io.headwater.record.layout.Message;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.AbstractRecords;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.connect.storage.SimpleHeaderConverter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OversizeTest {
    private static final String LARGE = "{_id:1,text:'" + "private ".repeat(200_000) + "'}";

    @ParameterizedTest
    @ValueSource(strings = {"typed", "json"})
    void aRecordThatIsTooLargeStopsTheTaskWithTheFixes(String format) {
        assertThatThrownBy(() -> Recorder.of("record.format=" + format).create(LARGE))
                .isInstanceOf(SourceException.class)
                .hasMessageContainingAll("shop.orders", "{\"id\":\"1\"}", "160", "1048576")
                .hasMessageContainingAll("producer.override.max.request.size", "on.oversize=reference")
                .hasMessageNotContaining("private");
        assertThat(Recorder.of("record.format=" + format, "producer.override.max.request.size=1610000")
                        .after(LARGE))
                .hasSizeGreaterThan(1_600_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"typed", "json"})
    void aReferenceHasTheIdentityAndAMark(String format) {
        Recorder recorder = Recorder.of("record.format=" + format, "on.oversize=reference");
        Message reference = recorder.create(LARGE);
        assertThat(Recorder.shown(Recorder.value(reference))).startsWith("{'after':{'_id':1},");
        assertThat(Recorder.value(reference).get("oversize").asLong()).isGreaterThan(1_600_000);
        assertThat(EnvelopeTest.headers(reference)).containsKey("headwater.oversize");

        List<Message> delete = recorder.write(Documents.change(Operation.DELETE, Documents.parse(LARGE), null, null));
        assertThat(Recorder.shown(Recorder.value(delete.get(0)))).startsWith("{'before':{'_id':1},'source'");
        assertThat(delete.get(1).value()).isNull();
        assertThat(Recorder.value(recorder.create("{_id:1}")).get("oversize").isNull())
                .isTrue();
    }

    /** Their Structs would take gigabytes, at one slot for each of 300 fields. */
    @Test
    void millionsOfSmallObjectsUnderAWideSchemaAreNotAllBuilt() {
        String wide = IntStream.range(0, 300).mapToObj(i -> "f" + i + ":1").collect(Collectors.joining(","));
        Recorder recorder = Recorder.of("on.oversize=reference").sample("{_id:1,list:[{" + wide + "}]}");
        Message message = recorder.write(Documents.create("1", "{_id:1,list:[" + "{},".repeat(3_000_000) + "{}]}"))
                .get(0);
        assertThat(Recorder.value(message).get("oversize").asLong()).isGreaterThan(1 << 20);
    }

    @ParameterizedTest
    @ValueSource(strings = {"typed", "json"})
    void aLongIdentityCountsAsItsSize(String format) {
        String id = "i".repeat(180_000);
        Recorder recorder = Recorder.of("record.format=" + format, "on.oversize=reference", "errors.tolerance=all");
        Message whole =
                recorder.write(Documents.create(id, "{_id:'" + id + "'}")).get(0);
        assertThat(Recorder.value(whole).get("oversize").isNull()).isTrue();
        Message reference = recorder.write(Documents.create(id, LARGE)).get(0);
        assertThat(Recorder.value(reference).at("/after/_id").asText()).hasSameSizeAs(id);
    }

    @Test
    void aRecordThatMayFitIsLeftToTheProducerUnlessItsRefusalWouldBeIgnored() {
        // It fits as JSON, but not with its schema.
        String row = "{text:'" + "x".repeat((1 << 20) - 700) + "'}";
        assertThat(Recorder.of().create(row).value()).isNotNull();
        assertThat(Recorder.of("transforms=shrink").create(LARGE).value()).isNotNull();
        for (String setting : List.of("errors.tolerance= All", "record.max.bytes=1048576")) {
            assertThatThrownBy(() -> Recorder.of(setting, "transforms=shrink").create(row))
                    .hasMessageContaining("repeat key.converter and value.converter");
        }
    }

    @Test
    void avroIsReckonedAtItsOwnSize() {
        Recorder avro = Recorder.of("errors.tolerance=all", "value.converter=io.confluent.connect.avro.AvroConverter");
        assertThat(avro.create("{a:[" + "false,".repeat(400_000) + "true]}").value())
                .isNotNull();
        // Nine bytes each in Avro, and four in JSON.
        String fractions = "{b:[" + "0.5,".repeat(120_000) + "0.5]}";
        for (Recorder recorder : List.of(avro, Recorder.of("errors.tolerance=all"))) {
            assertThatThrownBy(() -> recorder.create(fractions)).hasMessageContaining("record.max.bytes");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void behindJsonConverterARecordPassesExactlyIfTheProducerWouldTakeIt(boolean schemas) {
        List<JsonNode> scalars = Recovery.parse("""
                        [null, false, -9223372036854775808, -1.2345678901234567E-300, "", "\\u0001\\b\\f\\n\\"", "水🌊é", "date:5"]""").valueStream().toList();
        Random random = new Random(1);
        for (int round = 0; round < 150; round++) {
            Clashing clashing = new Clashing(random, scalars);
            String row = IntStream.range(0, random.nextInt(20))
                    .mapToObj(i -> ",r" + i + ":" + clashing.document())
                    .collect(Collectors.joining("", "{pad:'" + "x".repeat(2048) + "'", "}"));
            String[] settings = {
                "key.converter=JsonConverter",
                "key.converter.schemas.enable=false",
                "value.converter=JsonConverter",
                "value.converter.schemas.enable=" + schemas,
                "schema.types=r0.b:map,r1.b:map(timestamp)",
                "record.max.bytes=1000000",
                "header.converter=org.apache.kafka.connect.storage.SimpleHeaderConverter"
            };
            int size = sizeToProducer(Recorder.of(settings).create(row), schemas);
            settings[5] = "record.max.bytes=" + size;
            assertThat(sizeToProducer(Recorder.of(settings).create(row), schemas))
                    .isEqualTo(size);

            // One byte less, and it is either refused or made smaller, with a sparse list as text.
            settings[5] = "record.max.bytes=" + (size - 1);
            try {
                assertThat(sizeToProducer(Recorder.of(settings).create(row), schemas))
                        .isLessThan(size);
            } catch (SourceException refused) {
                assertThat(refused).hasMessageContaining("record.max.bytes");
            }
        }
    }

    @Test
    void aLimitThatTheProducerHasTooIsLeftToIt() {
        String row = "{text:'" + "x".repeat((2 << 20) - 700) + "'}";
        Recorder both = Recorder.of("record.max.bytes=2097152", "producer.override.max.request.size=2097152");
        assertThat(both.create(row).value()).isNotNull();
    }

    private static int sizeToProducer(Message message, boolean schemas) {
        return AbstractRecords.estimateSizeInBytesUpperBound(
                RecordBatch.CURRENT_MAGIC_VALUE,
                CompressionType.NONE,
                Recorder.key(message).getBytes(UTF_8),
                Recorder.bytes(message, schemas),
                StreamSupport.stream(message.headers().spliterator(), false)
                        .map(header -> new RecordHeader(
                                header.key(),
                                new SimpleHeaderConverter()
                                        .fromConnectHeader(
                                                message.topic(), header.key(), header.schema(), header.value())))
                        .toArray(Header[]::new));
    }
}
