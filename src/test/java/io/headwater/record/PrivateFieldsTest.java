package io.headwater.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.Change;
import io.headwater.model.Delta;
import io.headwater.model.Identity;
import io.headwater.model.Operation;
import io.headwater.model.value.Value;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.layout.Message;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PrivateFieldsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            exclude= a , n.b,           | {a:1,n:{a:2,b:3}}                  | {'n':{'a':2}}
            exclude=n.b                 | {n:[[{a:1,b:2}],{b:3},4]}          | {'n':[[{'a':1}],{},4]}
            exclude=n.b                 | {'n.b':1,'n.c':2}                  | {'n.c':2}
            exclude=n[*].b              | {n:[{b:1}]}                        | {'n':[{}]}
            exclude=n.*.b               | {n:{x:{b:1,c:2}}}                  | {'n':{'x':{'c':2}}}
            exclude=n.*.b               | {n:[{b:1,c:2}]}                    | {'n':[{'c':2}]}
            exclude=n.1                 | {n:[1,{x:[2]},3]}                  | {'n':[1,null,3]}
            exclude=n.b                 | {n:{'0':{a:1,b:2},x:{b:3}}}        | {'n':{'0':{'a':1},'x':{'b':3}}}
            exclude=n.b                 | {'n.10.b':1,n:{'0':{'1':{b:2}}}}   | {'n':{'0':{'1':{}}}}
            exclude=b                   | {'0':{b:2}}                        | {'0':{'b':2}}
            exclude=**.b                | {b:1,n:[[{b:2,x:{b:3,c:4}}]]}      | {'n':[[{'x':{'c':4}}]]}
            exclude=**.a.b              | {b:1,'x.a.b':2,a:{a:[{b:3}]}}      | {'b':1,'a':{'a':[{}]}}
            exclude=n.**.b              | {b:1,n:{b:2,'**':{b:3}}}           | {'b':1,'n':{'**':{}}}
            exclude=n.**                | {b:1,n:{b:2}}                      | {'b':1,'n':{}}
            exclude=*.**._id            | {_id:1,n:{m:{_id:2}}}              | {'_id':1,'n':{'m':{}}}
            exclude=orders.**.b         | {n:{b:2}}                          | {'n':{}}
            mask=orders:**.b:constant   | {n:{b:{c:2},c:3}}                  | {'n':{'b':{'c':'****'},'c':3}}
            mask=n.b                    | {n:{'0':{b:2}}}                    | {'n':{'0':{'b':'****'}}}
            include=n.b                 | {n:{'0':{b:2},b:1}}                | {'n':{'b':1}}
            include=s*:a                | {a:1,b:2}                          | {'a':1,'b':2}
            include=s*.*:a              | {a:1,b:2}                          | {'a':1}
            include=*.o*:a              | {a:1,b:2}                          | {'a':1}
            exclude=`a,b: c`            | {'a,b: c':1,a:2}                   | {'a':2}
            exclude=shop.ord*:a,other:b | {a:1,b:2}                          | {'b':2}
            exclude=shop.orders.a       | {a:1,b:2}                          | {'b':2}
            exclude=orders.a,orders._id | {_id:1,a:1,orders:{a:1,b:2}}       | {'_id':1,'orders':{'b':2}}
            mask=shop.*.a,other.b       | {a:1,b:2}                          | {'a':'****','b':2}
            include=n.b                 | {_id:{x:1},a:1,n:{a:2,b:{c:3}}}    | {'_id':{'x':1},'n':{'b':{'c':3}}}
            include=n.b                 | {n:'secret'}                       | {}
            include=n.b                 | {n:['secret',{a:1,b:2}]}           | {'n':[null,{'b':2}]}
            include=other:a             | {a:1,b:2}                          | {'a':1,'b':2}
            mask=a                      | {a:1,b:2}                          | {'a':'****','b':2}
            mask=n:constant(a, b: c)    | {n:{x:[true,null,'oid:1']}}        | {'n':{'x':['a, b: c',null,'a, b: c']}}
            """)
    void aRuleHoldsThroughListsAndDottedNames(String rule, String row, String expected) {
        assertThat(Recorder.of("fields." + rule, "record.format=json").after(row))
                .isEqualTo(expected);
    }

    /** The expected value is from OpenSSL. */
    @Test
    void aHashIsTheHmacOfTheText() {
        assertThat(Recorder.of("fields.mask=a:HASH", "fields.mask.secret=0123456789abcdef")
                        .after("{a:'ann'}"))
                .isEqualTo("{'a':'fb385915a0623c0be3e7b0a7134dbb620a2771faff45e92eb8647d11aa2947cf'}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "fields.exclude=n.ssn",
                "fields.exclude=**.ssn",
                "fields.mask=**.ssn",
                "fields.include=n.open",
                "fields.mask=n.ssn",
                "fields.mask=n.ssn:hash"
            })
    void nothingLeaksThroughAnyPartOfARecord(String rule) {
        for (String variant :
                List.of("record.format=json", "schema.frozen=true", "schema.types=n:json", "schema.frozen=false")) {
            Recorder recorder = Recorder.of(rule, variant, "updates=changes", "fields.mask.secret=0123456789abcdef");
            StringBuilder sent = new StringBuilder();
            for (String n : List.of(
                    "{open:'seen',ssn:'SECRET'}",
                    "[{ssn:['SECRET']}]",
                    "[1,[{ssn:{a:'SECRET'}}]]",
                    "{ssn:1,ssn:'SECRET'}")) {
                Value row = Documents.parse("{_id:1,'n.ssn':'SECRET',n:" + n + "}");
                Value secret = Documents.parse("'SECRET'");
                Delta delta = new Delta(
                        List.of(
                                new Delta.Assignment(List.of("n"), Documents.parse(n)),
                                new Delta.Assignment(List.of("n", 0), Documents.parse(n)),
                                new Delta.Assignment(List.of("n", "ssn"), secret),
                                new Delta.Assignment(List.of("n.ssn"), secret),
                                new Delta.Assignment(List.of("n", 3, "ssn", "a"), secret)),
                        List.of(),
                        List.of());
                Stream.of(
                                Documents.change(Operation.CREATE, null, row, null),
                                Documents.change(Operation.UPDATE, row, row, delta),
                                Documents.change(Operation.DELETE, row, null, null))
                        .map(change -> recorder.write(change).get(0))
                        .forEach(message -> sent.append(new String(Recorder.bytes(message, true), UTF_8)));
            }
            sent.append(recorder.notices).append(recorder.stored);
            assertThat(sent).contains("seen").doesNotContain(rule.contains("mask") ? "SECRET" : "ssn", "SECRET");
        }
    }

    @Test
    void changesToHiddenPathsAreLeftOutAndAnIncludedObjectThatBecomesAScalarIsRemoved() {
        Delta delta = new Delta(
                List.of(new Delta.Assignment(List.of("n"), Documents.parse("5"))),
                List.of(List.of("a"), List.of("m", "b")),
                List.of(new Delta.Truncation(List.of("a"), 0), new Delta.Truncation(List.of("m"), 1)));
        Message message = Recorder.of("fields.include=n.b,m.b", "updates=changes", "record.format=json")
                .write(Documents.change(Operation.UPDATE, null, null, delta))
                .get(0);
        assertThat(Recorder.shown(Recorder.value(message).get("changes")))
                .isEqualTo("{'set':[],'removed':[['n'],['m','b']],'truncated':[{'path':['m'],'size':1}]}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"fields.exclude=place.region", "fields.mask=place", "fields.include=name"})
    void aRuleThatWouldHideAShardKeyStopsTheTask(String rule) {
        Value row = Documents.parse("{_id:1,place:{region:'SECRET'}}");
        Change change = new Change(
                Recorder.TABLE, Operation.CREATE, Identity.of("1"), row, null, row, null, Documents.ORIGIN, 0);
        assertThatThrownBy(() -> Recorder.of(rule).write(change))
                .hasMessageContainingAll("place", "identifies the rows of shop.orders")
                .hasMessageNotContaining("SECRET");
    }

    @Test
    void aRuleAtAnyDepthStopsOnlyForAnIdentityThatHasItsField() {
        Recorder recorder = Recorder.of("fields.exclude=**.ssn", "record.format=json");
        Function<String, Change> identifiedBy = json -> {
            Value row = Documents.parse(json);
            return new Change(
                    Recorder.TABLE, Operation.CREATE, Identity.of("1"), row, null, row, null, Documents.ORIGIN, 0);
        };
        assertThat(recorder.write(identifiedBy.apply("{_id:{a:[1,{b:2}]}}"))).hasSize(1);
        assertThatThrownBy(() -> recorder.write(identifiedBy.apply("{_id:{a:[1,{ssn:2}]}}")))
                .hasMessageContaining("_id.a.ssn identifies");
    }

    @ParameterizedTest
    @ValueSource(strings = {"fields.exclude=s*:a", "fields.mask=*ho*:a:constant", "fields.exclude=shop?orders:a"})
    void aGlobThatHidAFieldThroughItsDatabasesNameStopsTheTask(String rule) {
        assertThatThrownBy(() -> Recorder.of(rule).create("{a:'SECRET'}"))
                .hasMessageContainingAll("shop.orders only through the name of its database", "Write *.");
    }

    @Test
    void aServerIsOfferedOnlyThePathsThatItWouldReadAsWeDo() {
        HeadwaterConfig settings = ConnectorConfigs.parse(
                new Documents(false),
                Recorder.settings("topic.prefix=p", "fields.exclude=a.b,a,c.d,c.d,t:e,f.*,g.0,`h.i`,$j"));
        assertThat(new RecordConfig(settings).excludedPaths()).containsExactly(List.of("a"), List.of("c", "d"));
    }
}
