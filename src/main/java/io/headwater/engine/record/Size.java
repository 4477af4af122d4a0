package io.headwater.engine.record;

/** The bytes that a record, or a part of one, takes once it is converted, as closely as a task can know. */
record Size(long least, long most) {
    static Size exactly(long bytes) {
        return new Size(bytes, bytes);
    }

    /** The bytes of a number in the zigzag encoding of Kafka and of Avro. */
    static int ofVarint(long number) {
        long zigzag = (number << 1) ^ (number >> 63);
        return (Long.SIZE - Long.numberOfLeadingZeros(zigzag | 1) + 6) / 7;
    }

    Size plus(Size other) {
        return new Size(least + other.least, most + other.most);
    }

    /** With its length in front. */
    Size withLength() {
        return new Size(least + ofVarint(least), most + ofVarint(most));
    }
}
