package io.headwater.model.value;

import java.util.function.BiConsumer;

/** A value of a type that JSON lacks, such as a date or an ObjectId. Its database says how each format shows it. */
public interface Special {
    NativeType kind();

    /** The value in a typed record, exactly: what {@link Form} names for its kind. */
    Object typed();

    /** Reports the value's JSON spelling, without calling {@link Visitor#special}. */
    void walkJson(Visitor visitor);

    /**
     * A type. Two kinds never share a field, even where both are text, so an ObjectId is never taken for its hex.
     *
     * @param name lower-case letters and digits; it is stored in inferred schemas and names siblings ({@code ref__objectid})
     */
    record NativeType(String name, Form form) {}

    enum Form {
        /** A String. */
        TEXT,
        /** A String that is a decimal number, or NaN, Infinity or -Infinity. */
        DECIMAL_TEXT,
        /** A byte[]. */
        BYTES,
        /** A Long of milliseconds since the epoch. */
        TIMESTAMP
    }

    /** A value whose JSON spelling follows from its typed form. */
    record Scalar<T>(NativeType kind, T typed, BiConsumer<Visitor, T> json) implements Special {
        @Override
        public void walkJson(Visitor visitor) {
            json.accept(visitor, typed);
        }
    }
}
