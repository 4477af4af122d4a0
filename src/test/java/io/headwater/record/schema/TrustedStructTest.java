package io.headwater.record.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Values;
import org.apache.kafka.connect.errors.DataException;
import org.junit.jupiter.api.Test;

/** Transforms and converters must not be able to tell it from Kafka's own. */
class TrustedStructTest {
    private static final Schema INNER =
            SchemaBuilder.struct().field("a", Schema.INT8_SCHEMA).build();
    private static final List<Object> SCALARS =
            List.of((byte) 1, (short) 2, 3, 4L, 5f, 6d, true, "text", new byte[] {7}, ByteBuffer.wrap(new byte[] {8}));

    private final Struct plain;
    private final Struct trusted;

    TrustedStructTest() {
        SchemaBuilder builder = SchemaBuilder.struct();
        SCALARS.forEach(value -> builder.field(
                "f" + builder.fields().size(),
                value instanceof ByteBuffer ? Schema.BYTES_SCHEMA : Values.inferSchema(value)));
        Schema schema = builder.field(
                        "list", SchemaBuilder.array(Schema.INT32_SCHEMA).build())
                .field(
                        "map",
                        SchemaBuilder.map(Schema.STRING_SCHEMA, Schema.INT32_SCHEMA)
                                .build())
                .field("struct", INNER)
                .field("absent", Schema.OPTIONAL_STRING_SCHEMA)
                .field(
                        "defaulted",
                        SchemaBuilder.string().optional().defaultValue("x").build())
                .build();
        plain = filled(new Struct(schema));
        trusted = filled(new TrustedStruct(schema));
    }

    @Test
    void overridesEveryMethod() {
        assertThat(methods())
                .allSatisfy(method -> assertThat(TrustedStruct.class
                                .getMethod(method.getName(), method.getParameterTypes())
                                .getDeclaringClass())
                        .isEqualTo(TrustedStruct.class));
    }

    @Test
    void everyAccessorAnswersOrFailsAsKafkasDoes() throws IllegalAccessException {
        List<String> names = Stream.concat(plain.schema().fields().stream().map(Field::name), Stream.of("unknown"))
                .toList();
        for (Method method : methods()) {
            if (Arrays.equals(method.getParameterTypes(), new Class<?>[] {String.class})) {
                for (String name : names) {
                    assertThat(outcome(method, trusted, name))
                            .as("%s(%s)", method.getName(), name)
                            .isEqualTo(outcome(method, plain, name));
                }
            }
        }
        assertThat(trusted).hasToString(plain.toString());
    }

    @Test
    void equalsAnotherWithTheSameValues() {
        Struct other = filled(new TrustedStruct(plain.schema()));
        assertThat(other).isEqualTo(trusted).hasSameHashCodeAs(trusted);
        assertThat(other.put("absent", "here")).isNotEqualTo(trusted);
    }

    @Test
    void checksWhatATransformPuts() {
        assertThatThrownBy(() -> trusted.put("absent", 1)).isInstanceOf(DataException.class);
    }

    private static Struct filled(Struct struct) {
        for (int i = 0; i < SCALARS.size(); i++) {
            struct.put("f" + i, SCALARS.get(i));
        }
        return struct.put("list", List.of(1)).put("map", Map.of("k", 1)).put("struct", new Struct(INNER).put("a", (byte)
                        1));
    }

    private static List<Method> methods() {
        return Stream.of(Struct.class.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()))
                .toList();
    }

    private static Object outcome(Method method, Struct struct, String name) throws IllegalAccessException {
        try {
            return method.invoke(struct, name);
        } catch (InvocationTargetException e) {
            return e.getCause().toString();
        }
    }
}
