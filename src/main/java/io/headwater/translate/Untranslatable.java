package io.headwater.translate;

/** A value that none of our settings can express. The message says why, and does not quote it. */
public final class Untranslatable extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Untranslatable(String reason) {
        super(reason);
    }
}
