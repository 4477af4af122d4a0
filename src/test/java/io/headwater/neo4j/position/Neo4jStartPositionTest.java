package io.headwater.neo4j.position;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class Neo4jStartPositionTest {
    private static final String ID = "AwAAAAAAAAAAAAAAAAAAAAEAAAAAAAAADP__________";

    @ParameterizedTest
    @ValueSource(
            strings = {
                " ID\n",
                "\"ID\"",
                "{\"value\": \"ID\"}",
                "{\"offsets\": [{\"partition\": {\"database\": \"neo4j\", \"type\": \"cdc\"}, \"offset\": {\"value\": \"ID\"}}]}"
            })
    void isFoundAsItIsPasted(String pasted) {
        assertThat(Neo4jStartPosition.parse(pasted.replace("ID", ID))).isEqualTo(ID);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "\"\"", "now", "{\"value\": 17}", "{\"value\":", "[{\"value\": \"ID\"}, {\"value\": \"ID\"}]"
            })
    void anythingElseIsRefused(String pasted) {
        assertThatThrownBy(() -> Neo4jStartPosition.parse(pasted.replace("ID", ID)))
                .hasMessageContaining("db.cdc.current()");
    }
}
