package io.headwater.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.rig.Json;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypedDigestsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            true  | {'l':[{'a':1.0,'b':null}]} | {'l':null,'l__json':'[{`a`:1}]'}
            true  | {'a_u0020b__string':'x'}   | {'_rest':'{`a b`:`x`}'}
            true  | {'a___string':'x'}         | {'_rest':'{`a_`:`x`}'}
            true  | {'at':1000}                | {'_rest':'{`at`:{`$date`:`1970-01-01T00:00:01Z`}}'}
            true  | {'a':[],'b':{'c':null}}    | {}
            false | {'l':[{'a':1}]}            | {'l__json':'[{`a`:2}]'}
            false | {'l':[{'a':1},{}]}         | {'l__json':'[{},{`a`:1}]'}
            false | {'a':1}                    | {'a__string':'1'}
            false | {'a':1}                    | {'_rest':'{`b`:1}'}
            false | {'a':''}                   | {}
            false | {'a__b':1,'a__c':2}        | {'a__b':1}
            """)
    void aRowsDigestFollowsItsValuesAndNotWhereTheyLie(boolean equal, String first, String second) {
        assertThat(digest(first) == digest(second)).isEqualTo(equal);
    }

    private static long digest(String row) {
        return new RowDigests(true).of(Json.parse(row.replace('\'', '"').replace("`", "\\\"")));
    }
}
