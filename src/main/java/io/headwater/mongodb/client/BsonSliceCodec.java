package io.headwater.mongodb.client;

import static java.util.Objects.requireNonNull;

import io.headwater.mongodb.value.BsonSlice;
import org.bson.BsonBinaryReader;
import org.bson.BsonReader;
import org.bson.BsonWriter;
import org.bson.codecs.Codec;
import org.bson.codecs.DecoderContext;
import org.bson.codecs.EncoderContext;
import org.bson.io.BasicOutputBuffer;
import org.bson.io.BsonInput;
import org.bson.io.BsonInputMark;
import org.jspecify.annotations.Nullable;

/**
 * Takes over the array in which the driver holds a change event, where its raw codec would copy it. For change streams alone:
 * they give each event an array and a reader of its own, so it does no harm that the reader's state is left behind.
 */
final class BsonSliceCodec implements Codec<BsonSlice> {
    /** A reader shows its array only to an output that it is piped into. */
    private static final class Recipient extends BasicOutputBuffer {
        private @Nullable BsonSlice document;

        Recipient() {
            super(0);
        }

        @Override
        public void writeBytes(byte[] bytes, int offset, int length) {
            document = new BsonSlice(bytes, BsonSlice.DOCUMENT, offset);
        }
    }

    @Override
    public BsonSlice decode(BsonReader reader, DecoderContext context) {
        BsonInput input = ((BsonBinaryReader) reader).getBsonInput();
        BsonInputMark start = input.getMark(Integer.BYTES);
        int size = input.readInt32();
        start.reset();
        Recipient recipient = new Recipient();
        input.pipe(recipient, size);
        return requireNonNull(recipient.document);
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
