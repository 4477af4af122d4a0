package io.headwater.model.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** Receives a value's parts in order. An object is {@code beginObject (field value)* endObject}. */
public interface Visitor {
    void beginObject();

    /**
     * Names the next value. A walker that passes the same String instance for a recurring name saves its hashing.
     *
     * @return false if the walker must skip that value
     */
    boolean field(String name);

    /** The same for a name that is still UTF-8. The bytes are only lent. */
    default boolean field(byte[] utf8, int offset, int length) {
        return field(FieldNameCache.of(utf8, offset, length));
    }

    /** Reports a field with its value, unless the visitor skips it. */
    default void field(String name, @Nullable Value value) {
        if (!field(name)) {
            return;
        }
        if (value == null) {
            nullValue();
        } else {
            value.walk(this);
        }
    }

    void endObject();

    void beginList();

    void endList();

    void nullValue();

    void bool(boolean value);

    void integer(long value);

    /** An integer that the database stores in 64 bits, where it also has a type of 32. */
    default void int64(long value) {
        integer(value);
    }

    /** Any double, NaN and the infinities included. */
    void fraction(double value);

    /** A JSON number that neither a long nor a double holds exactly, as it was written. */
    void number(String literal);

    void text(String value);

    /** Text that is still UTF-8, which JSON output need not decode. The bytes are only lent. */
    default void text(byte[] utf8, int offset, int length) {
        text(new String(utf8, offset, length, UTF_8));
    }

    void special(Special value);

    /**
     * Whether stored values that differ must be reported differently, as a key needs. In text and names, a byte that is
     * not UTF-8 then comes as the lone surrogate U+DC00 plus that byte. Any other visitor gets U+FFFD for it.
     */
    default boolean isExact() {
        return false;
    }
}
