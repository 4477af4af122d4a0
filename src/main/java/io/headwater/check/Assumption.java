package io.headwater.check;

import java.util.function.Supplier;

/**
 * Something that a connector takes for granted of its server.
 *
 * @param trial bounds its own waits. If it throws, the assumption is reported as an error, with the classified cause
 */
public record Assumption(String text, Supplier<Finding> trial) {
    /** For one that no client can try. */
    public static Assumption untried(String text, String why) {
        return new Assumption(text, () -> Finding.untried(why));
    }
}
