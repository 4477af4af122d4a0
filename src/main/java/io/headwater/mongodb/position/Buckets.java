package io.headwater.mongodb.position;

import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.IndexHash;
import java.util.List;
import org.bson.Document;

/**
 * A share of a collection. Each {@code _id} hashes to one of {@link #COUNT} buckets, alike here and on the server.
 *
 * @param from inclusive
 * @param to exclusive
 */
public record Buckets(int from, int to) {
    public static final int COUNT = 4096;
    public static final Buckets ALL = new Buckets(0, COUNT);
    public static final Buckets NONE = new Buckets(0, 0);

    /** The server's hash ignores a fraction, so numbers are scaled first, unless that could overflow. */
    private static final double SCALE = 0x1p20;

    private static final double SCALED_BELOW = 0x1p42;

    public Buckets {
        if (from < 0 || from > to || to > COUNT) {
            throw new IllegalArgumentException("buckets are numbered from 0 to " + COUNT);
        }
    }

    /** The buckets for which {@link #partExpression} gives {@code index}. */
    static Buckets part(int index, int count) {
        return new Buckets((index * COUNT + count - 1) / count, ((index + 1) * COUNT + count - 1) / count);
    }

    public static int of(BsonSlice id) {
        double number = id.toDouble();
        long hash = Math.abs(number) < SCALED_BELOW ? IndexHash.of((long) (number * SCALE)) : IndexHash.of(id);
        return (int) Math.abs(hash % COUNT);
    }

    /** Which of {@code count} parts has the id at a path. Only numbers lie between two numbers. */
    public static Document partExpression(String path, int count) {
        Document isSmallNumber = apply("$and", apply("$lt", path, SCALED_BELOW), apply("$gt", path, -SCALED_BELOW));
        // A decimal can be too close to zero for a double.
        Document number = new Document(
                "$convert", new Document("input", path).append("to", "double").append("onError", 0));
        Document hash = new Document(
                "$toHashedIndexKey", apply("$cond", isSmallNumber, apply("$multiply", number, SCALE), path));
        Document bucket = apply("$abs", apply("$mod", hash, COUNT));
        return apply("$floor", apply("$multiply", bucket, (double) count / COUNT));
    }

    public boolean has(BsonSlice id) {
        return equals(ALL) || (size() > 0 && has(of(id)));
    }

    public boolean has(int bucket) {
        return from <= bucket && bucket < to;
    }

    public int size() {
        return to - from;
    }

    public Buckets within(Buckets other) {
        int start = Math.max(from, other.from);
        int end = Math.min(to, other.to);
        return start < end ? new Buckets(start, end) : NONE;
    }

    /** An aggregation expression. */
    static Document apply(String operator, Object... operands) {
        return new Document(operator, List.of(operands));
    }
}
