package io.headwater.demo;

import io.headwater.rig.Message;
import io.headwater.rig.Scratch;
import java.time.Duration;
import java.util.function.Supplier;

/** What the demo prints. It falls silent at Ctrl-C, when the servers go down under its threads. */
final class Console {
    private static final int LONGEST_VALUE = 600;

    private Console() {}

    static void say(String text) {
        if (!Scratch.isEnding()) {
            System.out.println(text);
        }
    }

    /** Announces a step, takes it, and says how long it took. */
    static <T> T step(String what, Supplier<T> work) {
        say("  ...  " + what);
        long start = System.nanoTime();
        T result = work.get();
        say("  ok   %s (%d s)"
                .formatted(what, Duration.ofNanos(System.nanoTime() - start).toSeconds()));
        return result;
    }

    static void print(Message message) {
        String value = message.isTombstone() ? "(tombstone)" : message.value();
        if (value.length() > LONGEST_VALUE) {
            value = value.substring(0, LONGEST_VALUE) + "... (" + value.length() + " characters)";
        }
        // A database's text must not reach the terminal as commands.
        say("%s[%d] %s %s"
                .formatted(message.topic(), message.partition(), message.key(), value)
                .replaceAll("\\p{Cc}", "?"));
    }
}
