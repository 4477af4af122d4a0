package io.headwater.mongodb.client;

import io.headwater.mongodb.value.BsonSlice;
import org.bson.BsonBinaryReader;
import org.bson.BsonReader;
import org.bson.BsonWriter;
import org.bson.codecs.Codec;
import org.bson.codecs.DecoderContext;
import org.bson.codecs.EncoderContext;
import org.bson.io.BsonInput;
import org.bson.io.BsonInputMark;

/** Copies a document out of a reply once. The driver's raw codec sets up a writer for each. */
final class BsonSliceCodec implements Codec<BsonSlice> {
    @Override
    public BsonSlice decode(BsonReader reader, DecoderContext context) {
        BsonInput input = ((BsonBinaryReader) reader).getBsonInput();
        BsonInputMark start = input.getMark(Integer.MAX_VALUE);
        int size = input.readInt32();
        start.reset();
        // With a word to spare, the last field too is read eight bytes at a time.
        byte[] bytes = new byte[size + Long.BYTES];
        input.readBytes(bytes, 0, size);
        start.reset();
        reader.skipValue();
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
