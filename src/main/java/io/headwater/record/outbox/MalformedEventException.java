package io.headwater.record.outbox;

/** Says why a row of an outbox is no event. The message is a clause about "it", and quotes none of the row's content. */
final class MalformedEventException extends RuntimeException {
    private static final long serialVersionUID = 1;

    MalformedEventException(String why) {
        super(why, null, false, false);
    }
}
