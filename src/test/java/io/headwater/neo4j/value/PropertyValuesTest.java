package io.headwater.neo4j.value;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.model.value.JsonText;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.neo4j.driver.Value;
import org.neo4j.driver.Values;

/** The types that Neo4j 5 can't store. {@link io.headwater.neo4j.Neo4jValuesIT} has the others. */
class PropertyValuesTest {
    @Test
    void aVectorKeepsItsTypeAndItsExactElements() {
        assertThat(json(Values.vector(new byte[] {-128, 127}))).isEqualTo("{\"int8\":[-128,127]}");
        assertThat(json(Values.vector(new short[] {-300}))).isEqualTo("{\"int16\":[-300]}");
        assertThat(json(Values.vector(new int[] {70_000}))).isEqualTo("{\"int32\":[70000]}");
        assertThat(json(Values.vector(new long[] {Long.MAX_VALUE}))).isEqualTo("{\"int64\":[9223372036854775807]}");
        assertThat(json(Values.vector(new float[] {0.1f}))).isEqualTo("{\"float32\":[0.10000000149011612]}");
        assertThat(json(Values.vector(new double[] {0.1}))).isEqualTo("{\"float64\":[0.1]}");
    }

    @Test
    void aUuidIsText() {
        UUID id = new UUID(1, 2);
        assertThat(json(Values.value(id))).isEqualTo("\"" + id + "\"");
    }

    private static String json(Value value) {
        return JsonText.of(visitor -> PropertyValues.walk(value, visitor));
    }
}
