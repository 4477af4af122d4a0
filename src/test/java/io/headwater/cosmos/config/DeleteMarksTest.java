package io.headwater.cosmos.config;

import static io.headwater.cosmos.TestContainer.item;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.headwater.model.Table;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeleteMarksTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                     | {'ttl':5}                | false
            ttl                    | {'ttl':5}                | true
            ttl                    | {'ttl':-1}               | false
            ttl                    | {'ttl':null}             | false
            ttl                    | {'a':{'ttl':5}}          | false
            ttl=5                  | {'ttl':5.0}              | true
            ttl=5                  | {'ttl':86400}            | false
            deleted                | {'deleted':false}        | false
            deleted                | {'deleted':0}            | false
            deleted                | {'deleted':'False'}      | false
            deletedAt              | {'deletedAt':''}         | false
            deletedBy              | {'deletedBy':{'id':1}}   | true
            deletedAt              | {'deletedAt':'2026'}     | true
            deleted = True ,       | {'deleted':true}         | true
            deleted==true          | {'deleted':'true'}       | true
            deleted=true           | {'deleted':false}        | false
            active=false           | {'active':false}         | true
            active=false           | {}                       | false
            meta.state="gone"      | {'meta':{'state':'gone'}}| true
            /meta/state=a:b\\,c    | {'meta':{'state':'a:b,c'}}| true
            state=gone             | {'state':'Gone'}         | false
            orders:ttl, items:gone | {'ttl':5}                | false
            orders:ttl, it*:gone   | {'gone':1}               | true
            shop.items:ttl         | {'ttl':5}                | true
            s*:ttl                 | {'ttl':5}                | false
            """)
    void marks(String setting, String json, boolean deleted) {
        assertThat(DeleteMarks.parse(setting).of(new Table("shop", "items")).areOn(item(json)))
                .isEqualTo(deleted);
    }

    @ParameterizedTest
    @ValueSource(strings = {"=true", "deleted=", "deleted!=false", "ttl>0", "a..b", "items:", "deleted:true"})
    void refusesWhatItCannotMean(String setting) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> DeleteMarks.parse(setting))
                .withMessageContaining("deleted=true");
    }
}
