package io.headwater.record;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.record.layout.Message;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.JsonProperties;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaCompatibility.SchemaCompatibilityType;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;

/** The schemas that a topic has had, as Avro sees them: an optional field is a union with null, and defaults to it. */
public final class SchemaHistory {
    private final Set<Schema> schemas = new LinkedHashSet<>();
    private boolean hasNullInList;

    public void add(Message message) {
        add(message.valueSchema(), message.value());
    }

    public void add(Schema schema, Object value) {
        schemas.add(schema);
        hasNullInList |= hasNullInList(value);
    }

    public int size() {
        return schemas.size();
    }

    /** Avro itself refuses an illegal name, a repeated field, and two records of one name. */
    public void assertEachReadsAllOthers() {
        List<org.apache.avro.Schema> all = schemas.stream()
                .map(schema -> avro(schema, new HashMap<>()))
                .map(schema -> new org.apache.avro.Schema.Parser().parse(schema.toString()))
                .toList();
        for (org.apache.avro.Schema reader : all) {
            for (org.apache.avro.Schema writer : all) {
                assertThat(SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
                                .getResult())
                        .returns(SchemaCompatibilityType.COMPATIBLE, result -> result.getCompatibility());
            }
        }
        Schema earlier = null;
        for (Schema later : schemas) {
            assertOnlyAppends(earlier == null ? later : earlier, later);
            earlier = later;
        }
    }

    /**
     * Confluent's ProtobufConverter names a message by the last part of its schema's name, and has no lists of lists. It
     * numbers fields by their places, and under BACKWARD a closed JSON Schema may only gain optional properties; both hold
     * where schemas only append.
     */
    public void assertProtobufCarriesEach() {
        schemas.forEach(schema -> assertProtobufCarries(schema, new HashMap<>()));
    }

    /** That converter throws at one. */
    public void assertNoListHadNull() {
        assertThat(hasNullInList).as("a null in a list").isFalse();
    }

    private static boolean hasNullInList(Object value) {
        if (value instanceof Struct struct) {
            return struct.schema().fields().stream().map(struct::get).anyMatch(SchemaHistory::hasNullInList);
        }
        return value instanceof List<?> list && list.stream().anyMatch(item -> item == null || hasNullInList(item));
    }

    private static void assertProtobufCarries(Schema schema, Map<String, Schema> messages) {
        if (schema.type() == Schema.Type.ARRAY) {
            assertThat(schema.valueSchema().type()).isNotEqualTo(Schema.Type.ARRAY);
            assertProtobufCarries(schema.valueSchema(), messages);
        } else if (schema.type() == Schema.Type.STRUCT) {
            String message = schema.name().substring(schema.name().lastIndexOf('.') + 1);
            assertThat(messages.computeIfAbsent(message, name -> schema)).isEqualTo(schema);
            schema.fields().forEach(field -> assertProtobufCarries(field.schema(), messages));
        }
    }

    /** Avro would also let a field go, move, or turn from a string into bytes. */
    private static void assertOnlyAppends(Schema earlier, Schema later) {
        assertThat(Arrays.asList(later.type(), later.name(), later.parameters()))
                .isEqualTo(Arrays.asList(earlier.type(), earlier.name(), earlier.parameters()));
        if (earlier.type() == Schema.Type.ARRAY) {
            assertOnlyAppends(earlier.valueSchema(), later.valueSchema());
        } else if (earlier.type() == Schema.Type.STRUCT) {
            assertThat(later.fields().stream().skip(earlier.fields().size()))
                    .allMatch(added -> added.schema().isOptional());
            for (Field field : earlier.fields()) {
                Field same = later.fields().get(field.index());
                assertThat(same.name()).isEqualTo(field.name());
                assertOnlyAppends(field.schema(), same.schema());
            }
        }
    }

    static org.apache.avro.Schema avro(Schema schema, Map<String, Schema> defined) {
        org.apache.avro.Schema avro = switch (schema.type()) {
            case STRUCT -> record(schema, defined);
            case ARRAY -> org.apache.avro.Schema.createArray(avro(schema.valueSchema(), defined));
            case MAP -> org.apache.avro.Schema.createMap(avro(schema.valueSchema(), defined));
            case INT64 -> org.apache.avro.Schema.create(org.apache.avro.Schema.Type.LONG);
            case FLOAT64 -> org.apache.avro.Schema.create(org.apache.avro.Schema.Type.DOUBLE);
            default ->
                org.apache.avro.Schema.create(
                        org.apache.avro.Schema.Type.valueOf(schema.type().name()));
        };
        return schema.isOptional()
                ? org.apache.avro.Schema.createUnion(
                        org.apache.avro.Schema.create(org.apache.avro.Schema.Type.NULL), avro)
                : avro;
    }

    private static org.apache.avro.Schema record(Schema struct, Map<String, Schema> defined) {
        assertThat(defined.computeIfAbsent(struct.name(), name -> struct)).isEqualTo(struct);
        assertThat(struct.name()).matches("[A-Za-z_]\\w*(\\.[A-Za-z_]\\w*)*");
        assertThat(struct.fields()).isNotEmpty();
        List<org.apache.avro.Schema.Field> fields = new ArrayList<>();
        for (Field field : struct.fields()) {
            assertThat(field.name()).matches("[A-Za-z_]\\w*");
            Object fallback = field.schema().isOptional() ? JsonProperties.NULL_VALUE : null;
            fields.add(new org.apache.avro.Schema.Field(field.name(), avro(field.schema(), defined), null, fallback));
        }
        return org.apache.avro.Schema.createRecord(struct.name(), null, null, false, fields);
    }
}
