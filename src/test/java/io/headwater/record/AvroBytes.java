package io.headwater.record;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.connect.data.Struct;

/** Writes Structs of Structs and primitives with Avro's own encoder. */
public final class AvroBytes {
    private AvroBytes() {}

    /** The prefix is how many bytes a registry's converter puts in front: a zero, and the schema's id. */
    public static byte[] of(Struct struct, int prefix) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (int i = 1; i <= prefix; i++) {
            bytes.write(i == prefix ? 2 : 0);
        }
        GenericRecord record = record(struct);
        try {
            new GenericDatumWriter<>(record.getSchema())
                    .write(record, EncoderFactory.get().directBinaryEncoder(bytes, null));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static GenericRecord record(Struct struct) {
        org.apache.avro.Schema schema = SchemaHistory.avro(struct.schema(), new HashMap<>());
        GenericRecord record =
                new GenericData.Record(schema.isUnion() ? schema.getTypes().get(1) : schema);
        struct.schema()
                .fields()
                .forEach(field -> record.put(
                        field.name(), struct.get(field) instanceof Struct inner ? record(inner) : struct.get(field)));
        return record;
    }
}
