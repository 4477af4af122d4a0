package io.headwater.cosmos.position;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CosmosPositionTest {
    @Test
    void isReadable() {
        assertThat(new CosmosPosition("q8pXAJ3xLk0=", FeedMode.LATEST, 0, List.of(Segment.after(HashRange.ALL, 412)))
                        .text())
                .isEqualTo("rid=q8pXAJ3xLk0= feed=latest range=-FF:lsn=412");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rid=a feed=latest range=-FF:lsn=412", "rid=a feed=latest range=-FF:lsn=412:ts=1767139200"})
    void opensWithOrWithoutItsTime(String text) {
        assertThat(CosmosPosition.parse(text).text()).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a/b", "a*1/b*2", " range=-FF:lsn=1/ dropped", "水🌊+%20/[null]", ":until=3/\n"})
    void survivesItsTextWhateverTheItemIsCalled(String item) {
        CosmosPosition position = new CosmosPosition(
                "a+b-c=",
                FeedMode.ALL_VERSIONS,
                1234,
                List.of(
                        new Segment(new HashRange("", "7F"), LsnCursor.inside(9, item, 2), 77),
                        new Segment(new HashRange("7F", "FF"), LsnCursor.inside(3, item, 1), Segment.ENDLESS)));

        assertThat(CosmosPosition.parse(position.text())).isEqualTo(position);
        assertThat(CosmosPosition.parse(position.dropped().text()).isDropped()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "rid=a feed=latest",
                "rid=a feed=soon range=-FF:lsn=1",
                "rid=a feed=latest range=FF-00:lsn=1",
                "rid=a feed=latest range=-FF:lsn=-1",
                "rid=a feed=latest range=-FF:lsn=1 and more"
            })
    void refusesOtherText(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> CosmosPosition.parse(text));
    }
}
