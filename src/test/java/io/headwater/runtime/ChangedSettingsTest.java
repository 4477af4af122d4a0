package io.headwater.runtime;

import static io.headwater.runtime.ShopWorker.BROKERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.model.SourceException;
import io.headwater.offset.OffsetFormat;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A change of settings repairs the topics that it concerns, or stops before it harms them. */
class ChangedSettingsTest {
    private static final String BYTES = "org.apache.kafka.connect.converters.ByteArrayConverter";

    private static final String RELEASED =
            "eJy9k0tr4zAQx79KEHsMxpIV2cktlMCyLGlpC3soOYys8drUsYyl9IHxd++kSRvXSemhj9s89fuPx3PTsrrBrHhgM+bZmHlc1yV4JLfdJbqgNeBBg0MyySixo8LMNmvwbNayW3wMUlvdYeOxob4/zlZnL/7ovvD5yKU5rsFRW4OpbUzw0s38Y43mEHc51Fs2UntpySRFti7SoKfr+cVfB1EjqMxoH9zL6+jBTYmOzW5a5tD7ovpPnVmBpXEBPqTlxjy/vS2nKgbk1OBzaliNWQ6OLJaqaWzENOE6k5S/z7GaG0NyZ+xqOb+4+n1+vQ9f4trevU104xPkojoi61PkiZpKEyYgcBL9LDlMhJiqKJ6oFL+GTHu/7WMPVEb/RFGyA5xPkjBBzgUY/j3w3p6Ztk3VgwsTc66k0LFQn4RvL2In4MPvHWthkkQaAKkH1LO/i/nlEXIXfcvbnVewvaX3iMNplTYClEqlVPEnp6UzbcAXtnKn19zbbwJphHEkoywcQJfny8Ux8N9icTGgbWo6fPwQZUItNYiIcz28oNOo19lW3eoJxsmbyw==";

    private final ShopWorker worker = new ShopWorker(new Random(1));
    private final Shop shop = worker.shop;

    @BeforeEach
    void fill() {
        shop.fill("a", 8);
        shop.fill("b", 8);
    }

    private static String[] settings(String text) {
        return text == null ? new String[0] : text.split(" & ");
    }

    private static List<String> snapshotOf(String topic) {
        return Collections.nCopies(8, topic + " r");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            fields.exclude=email,born       | fields.exclude= born ,`email`,
            fields.exclude=a:email          | fields.exclude=db.a:email,absent:born
            fields.mask=email               | fields.mask=email:CONSTANT (****) & fields.mask.secret=unused
            schema.types=born:integer       | schema.types=born: INT64
            schema.decimals=decimal(2)      | schema.decimals=DECIMAL(38, 2) & key.format=Identity
            key.fields=a:code               | key.fields=db.a : code & key.unique=FALSE
            operations=create,update        | operations=U, insert
                                            | operations=d,c,u & updates=Whole & record.shape=ENVELOPE
                                            | topic.template=${prefix}.${db}.${Collection}
            value.converter=JsonConverter   | value.converter=org.apache.kafka.connect.json.JsonConverter & value.converter.schemas.enable=True
            key.converter=x.y.AvroConverter | key.converter=Avro
                                            | key.converter=JsonConverter & key.converter.schemas.enable=false
                                            | operations=create & updates=changes
            """)
    void whatLeavesTheTopicsRightSendsNothing(String before, String after) {
        worker.run(settings(before));
        worker.run(settings(after));
        assertThat(worker.operations()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                                            | fields.exclude=a:email
            fields.exclude=email            | fields.exclude=b:email
                                            | fields.include=a:code
                                            | fields.mask=a:email:hash
            fields.mask=a:email:constant(x) | fields.mask=a:email:constant(X)
            fields.mask=a:email:hash,code   | fields.mask.secret=second-secret-of-enough-length
            fields.mask=a:email:constant    | fields.mask=
            schema.types=a:born:float64     | schema.types=
                                            | schema.types=a:future:decimal(2)
            key.fields=a:code               | key.fields=a:region
            """)
    void aSnapshotAloneRepairsOnlyTheTableConcernedAndNeedsNoKafka(String before, String after) {
        worker.config.remove(BROKERS);
        worker.config.put("fields.mask.secret", "first-secret-of-enough-length");
        worker.run(settings(before));
        worker.run(settings(after));
        assertThat(worker.operations()).isEqualTo(snapshotOf("t.db.a"));
        assertThat(worker.notices("start")).singleElement().asString().contains("[db.a]", "snapshot");
        worker.run();
        assertThat(worker.operations()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            operations=create,delete | operations=c,u,d
            updates=changes          | updates=whole
            shop.region=east         | shop.region=
            """)
    void aTopicThatLacksOnlyRowsCatchesUpWithoutKafka(String before, String after) {
        worker.config.remove(BROKERS);
        worker.run(before);
        shop.put("a", 1, "north");
        worker.run();
        worker.run(after);
        assertThat(worker.replay("t.db.a"))
                .containsExactlyInAnyOrderElementsOf(shop.rows(Shop.table("a")).values());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                                                        | key.fields=a:code & key.unique=true | 7
            key.fields=a:code,a:id & key.unique=true    | key.fields=a:id,a:code              | 7
            key.fields=a:region                         | key.fields=                         | 7
                                                        | shop.region=east                    | 3
            operations=create,update                    | operations=c,u,d                    | 7
            """)
    void staleRowsStopATaskWithoutKafkaAndAreDeletedWithIt(String before, String after, int rows) {
        worker.config.remove(BROKERS);
        // The records of a log have no header, and are told by their values.
        worker.kafka.dropsHeaders = before != null && !before.contains("key.unique");
        worker.run(settings(before));
        shop.remove("a", 0);
        worker.run();
        assertThatThrownBy(() -> worker.run(settings(after)))
                .hasMessageContainingAll(after.split("=", 2)[0], "db.a", BROKERS, "on.stale.rows=keep", "topic.prefix");
        assertThat(worker.sent).isEmpty();
        worker.kafka.dropsHeaders = false;
        worker.run(BROKERS + "=" + SimulatedKafka.ADDRESS);
        assertThat(worker.latest("t.db.a")).hasSize(rows);
    }

    @Test
    void oldKeysAreDeletedBeforeTheSnapshot() {
        worker.run();
        worker.run("key.fields=a:code", "key.unique=true");
        List<String> operations = worker.operations();
        assertThat(operations.subList(0, 16)).containsOnly("t.db.a d", "t.db.a tombstone");
        assertThat(operations.subList(16, operations.size())).isEqualTo(snapshotOf("t.db.a"));
        assertThat(worker.latest("t.db.a").keySet())
                .hasSize(8)
                .allMatch(key -> key.keySet().equals(Set.of("code")));
    }

    @Test
    void aHiddenFieldLeavesEveryKeysLatestRecordEvenAfterHalfADelete() {
        worker.run();
        shop.remove("a", 0);
        worker.runUntil(record -> ShopWorker.operation(record).equals("d"));
        shop.remove("a", 1);
        worker.run("fields.exclude=email");
        assertThat(worker.operations()).filteredOn("t.db.a d"::equals).hasSize(1);
        assertThat(worker.latest("t.db.a").values())
                .hasSize(6)
                .allSatisfy(value -> assertThat(value.toString()).doesNotContain("email"));
    }

    @Test
    void anEventThatGivesOtherRecordsIsSentWhole() {
        worker.run("start.from=now");
        shop.remove("a", 0);
        worker.runUntil(record -> ShopWorker.operation(record).equals("d"));
        worker.run("key.fields=code", "key.unique=true");
        assertThat(worker.operations()).containsExactly("t.db.a d", "t.db.a tombstone");
    }

    @Test
    void aSnapshotInProgressStartsOverEvenWithoutAFirstOne() {
        worker.run("start.from=now");
        worker.runUntil(record -> worker.operations().size() == 5, "snapshot.again=a:1");
        worker.run("fields.exclude=email");
        assertThat(worker.operations()).isEqualTo(snapshotOf("t.db.a"));
        assertThat(worker.notices("start")).singleElement().asString().contains("[db.b]. Since start.from");
    }

    @Test
    void withoutASnapshotAComparisonLeavesRowsUnderTheirOldKeys() {
        worker.run("reconcile.interval=1000h");
        worker.forgetInOffset("compared");
        worker.run("start.from=now", "key.fields=code", "key.unique=true");
        assertThat(worker.notices("reconcile-done")).hasSize(2);
        assertThat(worker.operations()).isEmpty();
    }

    @Test
    void withoutASnapshotATableThatIsIncludedAgainIsNamed() {
        worker.run();
        worker.run("start.from=now", "shop.tables=a");
        worker.run("shop.tables=*");
        assertThat(worker.notices("start")).singleElement().asString().contains("[db.b]. Since start.from");
    }

    @Test
    void aChangeThatIsUndoneBeforeTheNextCommitIsRepairedToo() {
        worker.stepsPerCommit = 500;
        worker.run();
        worker.runUntil(record -> worker.operations().size() == 5, "fields.exclude=a:email");
        worker.run("fields.exclude=");
        assertThat(worker.replay("t.db.a")).hasSize(8).allMatch(row -> row.containsKey("email"));
    }

    @Test
    void anOldTopicIsLeftAloneAndSweptWhenItIsTakenUpAgain() {
        worker.run();
        shop.remove("a", 0);
        worker.run("topic.prefix=u");
        assertThat(worker.operations()).allMatch(operation -> operation.startsWith("u."));
        assertThat(worker.replay("u.db.a")).hasSize(7);
        assertThatThrownBy(() -> worker.run("topic.prefix=t", BROKERS + "=")).hasMessageContaining(BROKERS);
        worker.run(BROKERS + "=" + SimulatedKafka.ADDRESS);
        assertThat(worker.replay("t.db.a")).hasSize(7);
    }

    /** Add samples, and change none. */
    @Test
    void aReleasedFingerprintStillStandsForItsSettings() {
        worker.run(
                "fields.include=b:code,b:born",
                "fields.exclude=a:region",
                "fields.mask=email:hash,a:born:constant(x)",
                "fields.mask.secret=first-secret-of-enough-length",
                "key.fields=b:code",
                "schema.types=b:born:float64",
                "operations=c,u",
                "updates=changes",
                "key.converter=JsonConverter");
        assertThat(OffsetFormat.read(worker.offset()).metadata().settings().fingerprints())
                .isEqualTo(OffsetFormat.read(Map.of("version", 1L, "position", "0", "settings", RELEASED))
                        .metadata()
                        .settings()
                        .fingerprints());
    }

    @Test
    void anOffsetWithoutAFingerprintMeansNoChange() {
        worker.run();
        worker.forgetInOffset("settings");
        worker.run("fields.exclude=email", "key.converter=Avro");
        assertThat(worker.operations()).isEmpty();
        assertThat(worker.offset()).containsKey("settings");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "                               | record.shape=row                     | record.shape was envelope",
                "                               | record.format=json & value.converter=" + BYTES
                        + " | record.format was typed",
                "value.converter=JsonConverter  | value.converter.schemas.enable=false | JsonConverter with schemas",
                "key.converter=a.AvroConverter  | key.converter=b.AvroConverter        | key.converter was a.AvroConverter",
                "                               | key.converter=a.AvroConverter        | JsonConverter without schemas",
                "                               | key.converter=JsonConverter          | JsonConverter without schemas",
                "                               | topic.template=${prefix}.db.${table} | topic.template was with ${database}",
                "                               | key.format=primary                   | key.format was identity",
                "schema.nested=json             | schema.nested=struct                 | schema.nested was json",
                "schema.decimals=decimal(2)     | schema.decimals=float64              | schema.decimals was decimal(38,2)",
                "                               | schema.types=born:decimal(12,2)      | born has the type int64",
                "schema.types=born:string       | schema.types=                        | without its entry in schema.types",
                "                               | fields.mask=born                     | fields.mask now makes it text",
                "                               | fields.mask=db.b.born                | t.db.b",
                "fields.mask=born               | fields.mask=                         | without its entry in fields.mask"
            })
    void whatReadersCouldNotSurviveStopsUntilItIsUndoneOrGetsNewTopics(String before, String after, String cause) {
        worker.run(settings(before));
        Map<String, String> former = Map.copyOf(worker.config);
        shop.put("a", 0, "north");
        assertThatThrownBy(() -> worker.run(settings(after)))
                .isInstanceOf(SourceException.class)
                .hasMessageContainingAll(cause, "Undo", "topic.prefix");
        assertThat(worker.sent).isEmpty();

        worker.config.clear();
        worker.config.putAll(former);
        worker.run();
        assertThat(worker.operations()).containsExactly("t.db.a u");

        worker.run(settings(after + " & topic.prefix=u & " + BROKERS + "="));
        assertThat(worker.operations()).hasSize(16).allMatch(operation -> operation.startsWith("u."));
        assertThatThrownBy(() -> worker.run("topic.prefix=t", BROKERS + "=" + SimulatedKafka.ADDRESS))
                .hasMessageContaining(cause);
    }

    @Test
    void aConnectorThatHasSentNoRowMayChangeItsFormat() {
        worker.run("start.from=now");
        shop.put("a", 0, "north");
        worker.run("record.shape=row");
        assertThat(worker.operations()).containsExactly("t.db.a row");
    }

    @Test
    void theFingerprintHoldsNoLiteralAndDoesNotGrowWithTheTables() {
        String[] settings = {
            "fields.mask.secret=first-secret-of-enough-length",
            "fields.mask=email:hash,code:constant(withheld)",
            "shop.region=east"
        };
        worker.run(settings);
        String fingerprint = (String) worker.offset().get("settings");
        assertThat(OffsetFormat.read(worker.offset()).metadata().settings().toString())
                .doesNotContain("first-secret", "withheld", "east");
        for (int table = 0; table < 30; table++) {
            shop.fill("more" + table, 1);
        }
        worker.offsets.all().clear();
        worker.run();
        assertThat(worker.offset()).containsEntry("settings", fingerprint);
    }
}
