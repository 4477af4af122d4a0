package io.headwater.mongodb.client;

import io.headwater.mongodb.value.BsonSlice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.bson.BsonBinaryReader;
import org.bson.BsonReader;
import org.bson.BsonWriter;
import org.bson.codecs.Codec;
import org.bson.codecs.DecoderContext;
import org.bson.codecs.EncoderContext;
import org.bson.io.BsonInput;

/**
 * Takes a change event's bytes in one copy, where the driver's raw codec sets up a writer for each. For change streams
 * alone: they give each event a reader of its own, so it does no harm that the reader's state is left behind.
 */
final class BsonSliceCodec implements Codec<BsonSlice> {
    @Override
    public BsonSlice decode(BsonReader reader, DecoderContext context) {
        BsonInput input = ((BsonBinaryReader) reader).getBsonInput();
        int size = input.readInt32();
        byte[] bytes = ByteBuffer.allocate(size)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(size)
                .array();
        input.readBytes(bytes, Integer.BYTES, size - Integer.BYTES);
        return new BsonSlice(bytes, BsonSlice.DOCUMENT, 0);
    }

    @Override
    public void encode(BsonWriter writer, BsonSlice value, EncoderContext context) {
        throw new UnsupportedOperationException("Headwater writes nothing to MongoDB");
    }

    @Override
    public Class<BsonSlice> getEncoderClass() {
        return BsonSlice.class;
    }
}
