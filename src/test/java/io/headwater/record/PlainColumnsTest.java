package io.headwater.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.SourceException;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.layout.Message;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code schema.nested=json}, {@code schema.decimals}, {@code schema.numbers} and {@code schema.rounding}. */
class PlainColumnsTest {
    private static final String PLAIN = "schema.nested=json";
    private static final String FLAT = "record.shape=row";
    private static final String DECIMALS = "schema.decimals=decimal(38,18)";
    private static final String SUMMABLE = "schema.numbers= Summable";

    @Test
    void objectsAndListsAreJsonWithPlainNumbersAndDates() {
        Recorder recorder = Recorder.of(PLAIN).sample("{_id:1, a:{b:1}, n:1}");

        assertThat(
                        recorder.after(
                                "{_id:1, a:{at:'date:1000', sum:'decimal:1.50', ref:'oid:12ab', x:NaN, y:'decimal:-Infinity'}, n:[], l:[{}], '2026':'date:0'}"))
                .isEqualTo(
                        "{'_id':1,'a':'{`at`:`1970-01-01T00:00:01Z`,`sum`:1.50,`ref`:`12ab`,`x`:`NaN`,`y`:`-Infinity`}',"
                                + "'n__json':'[]','l':'[{}]','_rest':'{`2026`:`1970-01-01T00:00:00Z`}'}");
        assertThat(recorder.after("{_id:1, a:'text'}")).isEqualTo("{'_id':1,'a':'`text`'}");
    }

    @Test
    void whatSqlRefusesIsSpeltOut() {
        Struct row = row(
                Recorder.of(PLAIN, FLAT).sample("{at:'date:0'}"),
                "{s:'a\\u0000b', t:'🌊\\ud83c', o:{'k\\u0000':'\\u0000'}, at:'date:9223372036854775807'}");

        assertThat(row.get("s")).isEqualTo("a\\u0000b");
        assertThat(row.get("t")).isEqualTo("🌊\\uD83C");
        assertThat(row.get("o")).isEqualTo("{\"k\\\\u0000\":\"\\\\u0000\"}");
        assertThat(row.get("at__string")).isEqualTo("+292278994-08-17T07:12:55.807Z");
    }

    @Test
    void namesAreShortAndDifferInMoreThanCaseAlsoAfterARestart() {
        List<String> keys = List.of(
                "name",
                "Name",
                "NAME",
                "name__2",
                "xmin",
                "XMAX",
                "_key",
                "_KEY_SCOPE",
                "_REST",
                "",
                "水".repeat(20),
                "水".repeat(21),
                "x".repeat(63),
                "X".repeat(63),
                "x".repeat(64),
                "x".repeat(90));
        List<String> values = List.of("1", "'a'", "{a:1}", "[[1],'a']", "true", "NaN", "'date:5'", "'decimal:1.5'");
        Recorder recorder = Recorder.of(PLAIN, FLAT, "key.format=primary");
        Random random = new Random(1);
        for (int i = 0; i < 100; i++) {
            row(
                    recorder,
                    keys.stream()
                            .map(key -> "'" + key + "':" + values.get(random.nextInt(values.size())))
                            .collect(Collectors.joining(",", "{", "}")));
        }
        List<Field> fields = row(recorder, "{}").schema().fields();

        assertThat(fields)
                .hasSizeGreaterThan(50)
                .allMatch(field -> field.schema().type().isPrimitive());
        assertThat(fields.stream().map(field -> field.name().toLowerCase(Locale.ROOT)))
                .doesNotHaveDuplicates()
                .doesNotContain("xmin", "xmax", "_key", "_key_scope", "_rest")
                .allMatch(name -> name.matches("[a-z_]\\w{0,62}"));
        recorder.restart(Map.of());
        assertThat(row(recorder, "{}").schema().fields()).isEqualTo(fields);
    }

    @Test
    void aStoredSchemaWithStructsIsRefused() {
        Recorder recorder = Recorder.of().sample("{a:{b:1}}");
        recorder.restart(Recorder.settings(PLAIN));

        assertThatThrownBy(() -> recorder.create("{a:{b:2}}")).hasMessageContainingAll(PLAIN, "topic.prefix");
    }

    @Test
    void noDocumentLosesAValueOrMakesAFieldNested() {
        Recorder recorder = Recorder.of(PLAIN, FLAT, "schema.decimals=decimal(6,2)", "schema.max.fields=40");
        List<String> values = List.of(
                "1",
                "2.5",
                "0.001",
                "'decimal:3.25'",
                "'decimal:4.125'",
                "'decimal:7'",
                "1e300",
                "'x'",
                "true",
                "[]",
                "{}",
                "[1,[2]]",
                "{k:[{}]}",
                "123456789012345678901234567890");
        Random random = new Random(2);
        for (int i = 0; i < 2000; i++) {
            String value = values.get(random.nextInt(values.size()));
            Struct row = row(recorder, "{k" + random.nextInt(12) + ":" + value + "}");
            List<Object> held = row.schema().fields().stream()
                    .map(row::get)
                    .filter(Objects::nonNull)
                    .toList();

            assertThat(held).hasSize(1);
            assertThat(plain(held.get(0).toString().replaceAll("^\\{\"k\\d+\":(.*)}$", "$1")))
                    .isEqualTo(plain(value));
        }
    }

    private static String plain(String json) {
        String text = json.replaceAll("['\"]|decimal:", "");
        return text.matches("\\d.*") ? new BigDecimal(text).stripTrailingZeros().toString() : text;
    }

    @Test
    void moneyOfEveryNumericTypeSharesOneField() {
        Recorder recorder = Recorder.of(FLAT, "schema.decimals= Decimal(12, 2)")
                .sample(
                        "{p:5}",
                        "{p:'decimal:NaN'}",
                        "{p:1.5}",
                        "{p:'decimal:19.9', l:[1,'decimal:2.5'], o:{q:'decimal:1'}}");

        assertThat(Stream.of("5", "1.5", "'decimal:19.9'")
                        .map(price -> row(recorder, "{p:" + price + "}").get("p")))
                .containsExactly(new BigDecimal("5.00"), new BigDecimal("1.50"), new BigDecimal("19.90"));
        Struct nested = row(recorder, "{l:['decimal:3'], o:{q:2}}");
        assertThat(nested.get("l")).isEqualTo(List.of(new BigDecimal("3.00")));
        assertThat(nested.getStruct("o").get("q")).isEqualTo(new BigDecimal("2.00"));
        assertThat(row(recorder, "{p:'decimal:10.005'}").get("p__decimal")).isEqualTo("10.005");
        assertThat(row(recorder, "{p:0.30000000000000004}").get("p__float64")).isEqualTo(0.1 + 0.2);
        assertThat(row(recorder, "{p:'5'}").get("p__string")).isEqualTo("5");
    }

    @Test
    void aLateDecimalJoinsTheNumbersThatCanHoldIt() {
        Recorder recorder = Recorder.of("schema.decimals=decimal(38,18)").sample("{n:5, x:1.5}");

        assertThat(recorder.after("{n:'decimal:7.00', x:'decimal:19.90'}")).isEqualTo("{'n':7,'x':19.9}");
    }

    @Test
    void aSumHasEveryNumberInWhateverOrderTheirTypesArrive() {
        List<String> prices = List.of("5", "3.0", "19.99", "0.30000000000000004", "'decimal:10.005'", "'decimal:7'");
        Random random = new Random(3);
        for (int run = 0; run < 100; run++) {
            List<String> some = Stream.generate(() -> prices.get(random.nextInt(prices.size())))
                    .limit(6)
                    .toList();
            Recorder recorder = Recorder.of(PLAIN, FLAT, DECIMALS, SUMMABLE)
                    .sample(some.stream()
                            .limit(run % 4)
                            .map(price -> "{p:" + price + "}")
                            .toArray(String[]::new));
            for (String price : some) {
                if (random.nextInt(4) == 0) {
                    recorder.restart(Map.of());
                }
                assertThat(plain("" + row(recorder, "{p:" + price + "}").get("p")))
                        .as("%s", some)
                        .isEqualTo(plain(price));
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            5           | 0.0012345678901234567           | schema.rounding=half-even | p
            'decimal:5' | 'decimal:1E-19'                 | schema.rounding=half-even | p
            1.5         | 'decimal:0.1234567890123456789' | schema.rounding=half-even | p
            5           | 'decimal:1E+6000'               | schema.numbers=inferred   | p__decimal
            1.5         | 9007199254740993                | schema.numbers=inferred   | p__int64
            """)
    void aNumberThatASumWouldMissStopsUntilItIsLetThrough(String first, String later, String remedy, String field) {
        Recorder recorder = Recorder.of(PLAIN, FLAT, DECIMALS, SUMMABLE).sample("{p:" + first + "}");

        assertThatThrownBy(() -> recorder.create("{p:" + later + "}"))
                .isInstanceOf(SourceException.class)
                .hasMessageContainingAll("field p of p.shop.orders", remedy);
        recorder.restart(Recorder.settings(remedy));
        assertThat(row(recorder, "{p:" + later + "}").get(field)).isNotNull();
    }

    @Test
    void whatIsNoNumberStopsNoSumAndAnOverrideKeepsAnInteger() {
        Recorder recorder =
                Recorder.of(DECIMALS, SUMMABLE, "schema.types=n:int64").sample("{p:5, n:1}");

        assertThat(Stream.of("{p:'n/a', n:2}", "{p:NaN}", "{p:'decimal:-Infinity'}", "{p:[1]}")
                        .map(recorder::after))
                .containsExactly(
                        "{'n':2,'p__string':'n/a'}",
                        "{'p__number':'NaN'}",
                        "{'p__decimal':'-Infinity'}",
                        "{'p__list_int64':[1]}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"text", "float64", "decimal(12,2)", "decimal(38,0)"})
    void sumsNeedADecimalTypeThatHoldsIntegersAndFractions(String type) {
        var settings = Recorder.settings("topic.prefix=p", SUMMABLE, "schema.decimals=" + type);

        assertThat(new RecordConfig(ConnectorConfigs.parse(new Documents(false), settings)).problems())
                .singleElement()
                .satisfies(problem -> assertThat(problem.message()).contains("decimal(38,18)"));
    }

    @Test
    void roundingIsOptInAndCanBeginLater() {
        Recorder recorder = Recorder.of(FLAT, "schema.decimals=decimal(12,2)", "schema.types=t:decimal(1)")
                .sample("{p:'decimal:1', t:1}");
        assertThat(row(recorder, "{p:'decimal:10.005'}").get("p")).isNull();

        recorder.restart(Map.of("schema.rounding", "half-up"));

        assertThat(Stream.of("'decimal:10.005'", "0.30000000000000004", "'decimal:1E-6000'", "'decimal:0.005'")
                        .map(price ->
                                row(recorder, "{p:" + price + "}").get("p").toString()))
                .containsExactly("10.01", "0.30", "0.00", "0.01");
        assertThat(row(recorder, "{t:'0.25'}").get("t")).isEqualTo(new BigDecimal("0.3"));
        assertThat(row(recorder, "{p:'decimal:9999999999.999'}").get("p__decimal"))
                .isEqualTo("9999999999.999");
    }

    @Test
    void float64TakesOnlyWhatItGivesBackUnlessItMayRound() {
        String row = "{a:'decimal:19.90', b:'decimal:0.1234567890123456789012'}";

        assertThat(Recorder.of("schema.decimals=float64").after(row))
                .isEqualTo("{'a':19.9,'b__decimal':'0.1234567890123456789012'}");
        assertThat(Recorder.of("schema.decimals=float64", "schema.rounding=half-even")
                        .after(row))
                .isEqualTo("{'a':19.9,'b':0.12345678901234568}");
    }

    private static Struct row(Recorder recorder, String document) {
        Message message = recorder.create(document);
        Struct row = (Struct) message.value();
        row.validate();
        return row;
    }
}
