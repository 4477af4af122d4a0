package io.headwater.model.value;

/** A document, or a value inside one, as the driver holds it. It can be walked any number of times, on any thread. */
@FunctionalInterface
public interface Value {
    /** Reports exactly one value: a scalar, an object or a list. */
    void walk(Visitor visitor);

    /** A hash that changes whenever the content does. It is written to topics, so it must show nothing that {@link #walk} hides. */
    default long digest() {
        return DigestVisitor.digest(this);
    }
}
