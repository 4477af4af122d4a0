package io.headwater.record;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.record.layout.Message;
import java.util.Random;
import org.apache.kafka.connect.data.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaEvictionTest {
    private static final String SCALARS = """
            [null, true, 0, 9007199254740993, 123456789012345678901234567890, 2.0, 0.1, "", "text", "oid:12ab", "date:-1"]""";

    private static Recorder amongMany(Recorder recorder) {
        for (int i = 0; i < RecordFactory.TABLES_KEPT_OPEN; i++) {
            recorder.records().claim(new Table("other", "table" + i));
        }
        return recorder;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "schema.frozen=false",
                "schema.frozen=true",
                "schema.max.fields=10",
                "schema.types=a:string,b:timestamp"
            })
    void aSchemaThatRestsBetweenRowsWritesTheSameRecords(String setting) {
        for (int seed = 0; seed < 25; seed++) {
            Clashing clashing = new Clashing(
                    new Random(seed), Recovery.parse(SCALARS).valueStream().toList());
            Recorder busy = Recorder.of(setting);
            Recorder idle = amongMany(Recorder.of(setting));
            for (int row = 0; row < 20; row++) {
                Value document = Documents.parse(clashing.document().toString());
                Message expected = busy.create(document);
                Message actual = idle.create(document);
                idle.records().evict(Recorder.TABLE);

                assertThat(actual.valueSchema()).as("seed %d", seed).isEqualTo(expected.valueSchema());
                assertThat(Recorder.value(actual).get("after"))
                        .isEqualTo(Recorder.value(expected).get("after"));
            }
            assertThat(idle.notices).isEqualTo(busy.notices);
        }
    }

    @Test
    void onlyATableWithNoRowSinceTheLastRoundIsRested() {
        Recorder recorder = amongMany(Recorder.of());
        Schema first = recorder.create("{a:1}").valueSchema();
        recorder.records().evictIdleTables();
        assertThat(recorder.create("{a:2}").valueSchema()).isSameAs(first);

        recorder.records().evictIdleTables();
        recorder.records().evictIdleTables();
        assertThat(recorder.create("{a:3}").valueSchema()).isEqualTo(first).isNotSameAs(first);
    }
}
