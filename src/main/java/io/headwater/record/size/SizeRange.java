package io.headwater.record.size;

/** The bytes that a record, or a part of one, takes once it is converted, as closely as a task can know. */
public record SizeRange(long least, long most) {
    public static SizeRange exactly(long bytes) {
        return new SizeRange(bytes, bytes);
    }

    /** The bytes of a number in the zigzag encoding of Kafka and of Avro. */
    static int ofVarint(long number) {
        long zigzag = (number << 1) ^ (number >> 63);
        return (Long.SIZE - Long.numberOfLeadingZeros(zigzag | 1) + 6) / 7;
    }

    SizeRange plus(SizeRange other) {
        return new SizeRange(least + other.least, most + other.most);
    }

    /** With its length in front. */
    SizeRange withLength() {
        return new SizeRange(least + ofVarint(least), most + ofVarint(most));
    }
}
