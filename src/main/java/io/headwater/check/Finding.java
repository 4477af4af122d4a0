package io.headwater.check;

/**
 * What the trial of an assumption showed.
 *
 * @param detail a sentence, or empty
 */
public record Finding(Result result, String detail) {
    public static final Finding HOLDS = new Finding(Result.HOLDS, "");

    public enum Result {
        HOLDS,
        BROKEN,
        UNTRIED,
        ERROR
    }

    public static Finding broken(String seen) {
        return new Finding(Result.BROKEN, seen);
    }

    public static Finding untried(String why) {
        return new Finding(Result.UNTRIED, why);
    }

    public static Finding holdsIf(boolean holds, String seenOtherwise) {
        return holds ? HOLDS : broken(seenOtherwise);
    }
}
