package io.headwater.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.model.Identity;
import io.headwater.model.RowKey;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.record.layout.RowHeader;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.storage.HeaderConverter;
import org.apache.kafka.connect.storage.SimpleHeaderConverter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Topics keep these headers, so their text, the writer's hash and the digest can never change. */
class RowHeaderTest {
    private static final List<String> AWKWARD =
            List.of("/", ";", "~", "%", "%002f", "\"", "\\", "\n", "-", "hw1/", "é", "😀", "\ud800", "a", " ");

    private final Random random = new Random(1);

    @Test
    void aStoredHeaderOpensAndIsStillWrittenAlike() {
        String stored = "hw1/427856c0/shop/a%002fb/2a/60f65470a0f2c86f;17/~;code/x";
        Table table = new Table("shop", "a/b");
        RowHeader header = new RowHeader(
                RowHeader.writerOf("sales"),
                table,
                42,
                Documents.parse("{'n':1,'t':'x'}").digest(),
                false,
                new Identity(Arrays.asList("17", null)),
                new RowKey(table, List.of("code"), List.of("x")));

        assertThat(RowHeader.parse(new String(stored.getBytes(UTF_8), UTF_8))).isEqualTo(header);
        assertThat(text(header)).isEqualTo(stored);
    }

    @Test
    void anyNamesAndKeysSurviveEachHeaderConverter() {
        List<HeaderConverter> converters = List.of(new SimpleHeaderConverter(), json(false), json(true));
        for (int i = 0; i < 2000; i++) {
            Table table = new Table(awkward(), awkward());
            boolean delete = random.nextBoolean();
            RowHeader header = new RowHeader(
                    random.nextInt(),
                    table,
                    random.nextInt(2) * random.nextInt(Integer.MAX_VALUE),
                    delete ? 0 : random.nextInt(2) * random.nextLong(),
                    delete,
                    new Identity(parts(1 + random.nextInt(3))),
                    random.nextBoolean() ? null : new RowKey(table, List.of(awkward(), awkward()), parts(2)));
            for (HeaderConverter converter : converters) {
                byte[] bytes = converter.fromConnectHeader("t", RowHeader.NAME, Schema.STRING_SCHEMA, text(header));
                assertThat(RowHeader.parse(new String(bytes, UTF_8))).isEqualTo(header);
            }
        }
    }

    @Test
    void aLongKeyIsLeftOut() {
        RowHeader header = new RowHeader(1, Recorder.TABLE, 2, 3, false, Identity.of("x".repeat(5000)), null);

        assertThat(RowHeader.parse(new String(text(header).getBytes(UTF_8), UTF_8)))
                .isEqualTo(new RowHeader(1, Recorder.TABLE, 2, 3, false, null, null));
    }

    @Test
    void damagedTextIsNoHeader() {
        assertThat(List.of(
                        "", "hw2/1/a/b//", "hw1/", "hw1/x/a/b//", "hw1/1/~/b//", "hw1/1/a/b//;%0", "hw1/1/a/b//;1;k"))
                .allSatisfy(text -> assertThat(RowHeader.parse(text)).isNull());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            true  | {'a':1,'b':{'c':2,'d':3}} | {'b':{'d':3,'c':2},'a':1}
            false | {'a':1,'b':2}             | {'a':2,'b':1}
            false | {'a':[1,2]}               | {'a':[2,1]}
            false | {'a':[[1],[]]}            | {'a':[[],[1]]}
            false | {'a':{'b':1},'c':{}}      | {'a':{},'c':{'b':1}}
            false | {'a':1}                   | {'a':'1'}
            false | {'a':null}                | {}
            false | {'a':[]}                  | {'a':{}}
            false | {'a':false}               | {'a':0}
            false | {'a':'ab','b':''}         | {'a':'a','b':'b'}
            """)
    void aDigestFollowsEveryValueButNotTheOrderOfFields(boolean equal, String first, String second) {
        assertThat(Documents.parse(first).digest() == Documents.parse(second).digest())
                .isEqualTo(equal);
    }

    /** A feed and a scan may hand the same text over in different ways. */
    @Test
    void textHasOneDigestAsAStringAndAsBytes() {
        byte[] bytes = "..größer als acht..".getBytes(UTF_8);
        Value string = visitor -> visitor.text("größer als acht");
        Value utf8 = visitor -> visitor.text(bytes, 2, bytes.length - 4);

        assertThat(string.digest()).isEqualTo(utf8.digest());
    }

    @Test
    void aDigestShowsNothingThatIsExcluded() {
        RecordFactory records = Recorder.of("fields.exclude=pin").records();
        records.prepare(Recorder.TABLE, rows -> List.of());

        assertThat(records.digest(Documents.create("1", "{'a':1,'pin':1234}")))
                .isEqualTo(records.digest(Documents.create("1", "{'a':1,'pin':4321}")))
                .isNotEqualTo(records.digest(Documents.create("1", "{'a':2,'pin':1234}")));
    }

    private static String text(RowHeader header) {
        return RowHeader.text(
                RowHeader.prefix(header.writer(), header.table()),
                header.mark(),
                header.digest(),
                header.delete(),
                header.identity(),
                header.key());
    }

    private List<String> parts(int count) {
        return Stream.generate(() -> random.nextInt(5) == 0 ? null : awkward())
                .limit(count)
                .toList();
    }

    private String awkward() {
        return random.ints(random.nextInt(4), 0, AWKWARD.size())
                .mapToObj(AWKWARD::get)
                .collect(Collectors.joining());
    }

    private static HeaderConverter json(boolean schemas) {
        JsonConverter converter = new JsonConverter();
        converter.configure(Map.of("schemas.enable", schemas, "converter.type", "header"));
        return converter;
    }
}
