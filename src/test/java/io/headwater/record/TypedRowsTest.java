package io.headwater.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.record.layout.Message;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Timestamp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TypedRowsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {a:1}              | {a:'x'}                | {'a__string':'x'}
            {a:1}              | {a:2.5}                | {'a__float64':2.5}
            {a:1}              | {a:2.0}                | {'a':2}
            {a:1}              | {a:-0.0}               | {'a__float64':-0.0}
            {a:1.5}            | {a:2}                  | {'a':2.0}
            {a:1.5}            | {a:9007199254740993}   | {'a__int64':9007199254740993}
            {a:1.5}            | {a:NaN}                | {'a__number':'NaN'}
            {a:NaN}            | {a:1.5}                | {'a':1.5}
            {a:'x'}            | {a:'oid:12ab'}         | {'a__oid':'12ab'}
            {a:'x'}            | {a:'\\ud83c'}          | {'a__json':'`\\\\uD83C`'}
            {a:1}              | {a:{b:1}}              | {'a__object':{'b':1}}
            {a:[1]}            | {a:['x']}              | {'a__list_string':['x']}
            {a:[1]}            | {a:[1,'x']}            | {'a__json':'[1,`x`]'}
            {a:[1]}            | {a:[null,2]}           | {'a':[null,2]}
            {a:[1,'x']}        | {a:[1]}                | {'a':'[1]'}
            {a:[[1],[2.5]]}    | {a:[[],[3]]}           | {'a':'[[],[3]]'}
            {a:[{p:1},{p:0.5}]}| {a:[{p:1},{p:'x'}]}    | {'a':[{'p':1.0},{'p__string':'x'}]}
            {z:1}              | {a:[],b:{},c:null}     | {'_rest':'{`a`:[],`b`:{}}'}
            {a:[],b:{},c:null} | {a:[1],b:'x',c:true}   | {'a':[1],'b':'x','c':true}
            {a:[1],b:{c:1}}    | {a:[],b:{}}            | {'a':[],'b':{}}
            {a:1}              | {a:1,a:2}              | {'a':1,'_rest':'{`a`:2}'}
            {z:1}              | {'':1,'a b':2,'2fa':3} | {'_empty':1,'a_u0020b':2,'_u0032fa':3}
            {z:1}              | {_rest:1,__v:2}        | {'_u005frest':1,'__v':2}
            {a:1,a__string:2}  | {a:'x'}                | {'a__string__2':'x'}
            {z:1}              | {h:{'11':{'57':2.5}}}  | {'h':{'_rest':'{`11`:{`57`:2.5}}'}}
            """)
    void aValueGoesWhereItIsHeldExactly(String sample, String row, String expected) {
        assertThat(Recorder.of().sample(sample).after(row)).isEqualTo(expected);
    }

    @Test
    void theCommonestTypeOfTheSampleGetsTheName() {
        Recorder recorder = Recorder.of().sample("{a:'n/a'}", "{a:1}", "{a:9007199254740993}", "{a:2.5}");
        assertThat(recorder.after("{a:3}")).isEqualTo("{'a':3.0}");
        assertThat(recorder.after("{a:'n/a'}")).isEqualTo("{'a__string':'n/a'}");
        assertThat(recorder.after("{a:9007199254740993}")).isEqualTo("{'a__int64':9007199254740993}");
        assertThat(recorder.records().schemaConflicts()).isEqualTo(2);
        assertThat(recorder.notices).hasSize(2).allMatch(notice -> notice.contains("cannot hold exactly"));
    }

    @Test
    void whereNumbersAreDoublesSoAreFields() {
        Recorder recorder = new Recorder(new Documents(true), Map.of()).sample("{a:1,b:[1],c:9007199254740993}");
        assertThat(recorder.after("{a:1.5,b:[1.5],c:1.5}")).isEqualTo("{'a':1.5,'b':[1.5],'c':1.5}");
    }

    @Test
    void aDateIsATimestamp() {
        Struct after = after(Recorder.of().create("{a:'date:1500'}"));
        assertThat(after.schema().field("a").schema().name()).isEqualTo(Timestamp.LOGICAL_NAME);
        assertThat(after.get("a")).isEqualTo(Date.from(Instant.ofEpochMilli(1500)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "7",
                "57.5",
                "2017-11-01",
                "2017-11-01T09:30:00Z",
                "2017Q1",
                "10.0.0.1",
                "user_12345",
                "5a0b1c2d3e4f5a6b7c8d9e0f",
                "0f8fad5b-d9cb-469f-a165-70867728950e",
                "ann@example.com",
                "https://example.com"
            })
    void aKeyThatIsDataGoesToRest(String key) {
        assertThat(Recorder.of().after("{'" + key + "':1}")).isEqualTo("{'_rest':'{`" + key + "`:1}'}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sha256", "address2", "sales_2023", "iso3166_alpha2", "@type", "x509v3", "2fa", "水"})
    void aNameStaysAField(String key) {
        assertThat(Recorder.of().after("{'" + key + "':1}")).doesNotContain("_rest");
    }

    @Test
    void fieldsPastTheLimitGoToRestAndANestedObjectLeavesRoom() {
        Recorder recorder = Recorder.of("schema.max.fields=12");
        assertThat(recorder.after("{n:{a:1,b:1,c:1,d:1,e:1},a:1,b:1,c:1,d:1,e:1,f:1,g:1,h:1}"))
                .isEqualTo("{'n':{'a':1,'b':1,'c':1,'d':1,'_rest':'{`e`:1}'},"
                        + "'a':1,'b':1,'c':1,'d':1,'e':1,'f':1,'g':1,'_rest':'{`h`:1}'}");
    }

    @Test
    void aFrozenSchemaStopsAtItsSampleAndItsOverrides() {
        Recorder recorder = Recorder.of("schema.frozen=true", "schema.types=late.at:timestamp")
                .sample("{a:1,n:{b:1}}");
        assertThat(recorder.after("{a:'x',n:{b:2,c:3},late:{at:5},d:4}"))
                .isEqualTo("{'n':{'b':2,'_rest':'{`c`:3}'},'late':{'at':5},'_rest':'{`a`:`x`,`d`:4}'}");
        assertThat(recorder.notices).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            a:int64          | {a:'12'}                        | {'a':12}
            a: Integer,      | {a:1.5}                         | {'a__float64':1.5}
            a:float64        | {a:'decimal:0.25'}              | {'a':0.25}
            a:string         | {a:[1,'x',true]}                | {'a':['1','x','true']}
            a:boolean        | {a:'TRUE'}                      | {'a':true}
            a:timestamp      | {a:'1970-01-01T01:00:01+01:00'} | {'a':1000}
            a:timestamp      | {a:'1970-01-01T00:00:00.0001Z'} | {'a__string':'1970-01-01T00:00:00.0001Z'}
            a:timestamp(s)   | {a:1.5}                         | {'a':1500}
            a:json           | {a:{b:[1]}}                     | {'a':'{`b`:[1]}'}
            a:map(int64)     | {a:{'11':1,x:'2'}}              | {'a':{'11':1,'x':2}}
            a:map            | {a:{x:[1]}}                     | {'a':{'x':'[1]'}}
            a:map(int64)     | {a:{x:'y'}}                     | {'a__object':{'x':'y'}}
            a:decimal(2)     | {a:1.005}                       | {'a__float64':1.005}
            a:decimal(4, 2)  | {a:100}                         | {'a__int64':100}
            a:decimal(2)     | {a:'decimal:1E+6000'}           | {'a__decimal':'1E+6000'}
            a[].b:int64      | {a:[{b:'1'}]}                   | {'a':[{'b':1}]}
            2017:string      | {'2017':1}                      | {'_u0032017':'1'}
            orders:a:string  | {a:1}                           | {'a':'1'}
            others:a:string  | {a:1}                           | {'a':1}
            """)
    void aTypeOverrideConvertsWhatItCanHoldExactly(String override, String row, String expected) {
        Recorder recorder = Recorder.of("schema.types=" + override);
        assertThat(recorder.after(row)).isEqualTo(expected);
        recorder.restart(Map.of());
        assertThat(recorder.after(row)).isEqualTo(expected);
        assertThat(recorder.notices).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"19.9", "'19.90'", "'decimal:19.900'"})
    void aDecimalOverrideHasItsScale(String value) {
        Recorder recorder = Recorder.of("schema.types=price:decimal(2)").sample("{price:'n/a'}");
        assertThat(after(recorder.create("{price:" + value + "}")).get("price")).isEqualTo(new BigDecimal("19.90"));
    }

    @Test
    void aLateOverrideChangesNoField() {
        Recorder recorder = Recorder.of().sample("{price:1.5}");
        recorder.restart(Map.of("schema.types", "price:decimal(2)"));
        Struct after = after(recorder.create("{price:2.5}"));
        assertThat(after.schema().fields()).extracting(Field::name).containsExactly("price", "price__decimal2");
        assertThat(after.get("price__decimal2")).isEqualTo(new BigDecimal("2.50"));
        assertThat(recorder.notices.get(1)).contains("price__decimal2", "overridden");
    }

    @Test
    void aLateTimestampOverrideFillsTheFieldThatHoldsTimestampsAlready() {
        Recorder recorder = Recorder.of();
        Schema schema = recorder.create("{at:'date:1'}").valueSchema();
        recorder.restart(Map.of("schema.types", "at:timestamp"));
        assertThat(recorder.after("{at:'1970-01-01T00:00:02Z'}")).isEqualTo("{'at':2000}");
        assertThat(recorder.create("{at:'date:1'}").valueSchema()).isEqualTo(schema);
    }

    @Test
    void structsCompareAndPrintAndCheckWhatIsPut() {
        Recorder recorder = Recorder.of();
        Struct first = after(recorder.create("{a:1,n:{b:'x'}}"));
        assertThat(after(recorder.create("{a:1,n:{b:'x'}}"))).isEqualTo(first).hasSameHashCodeAs(first);
        assertThat(after(recorder.create("{a:1,n:{b:'y'}}"))).isNotEqualTo(first);
        assertThat(first).hasToString("Struct{a=1,n=Struct{b=x}}");
        assertThatThrownBy(() -> first.put("a", "text")).hasMessageContaining("INT64");
    }

    private static Struct after(Message message) {
        return ((Struct) message.value()).getStruct("after");
    }
}
