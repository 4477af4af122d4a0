package io.headwater.mongodb.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.time.Instant;
import java.time.LocalDate;

/** Spells a time as {@link Instant#toString} does, at a fraction of its formatter's cost. */
final class IsoTime {
    private static final long YEAR_10000 = 253_402_300_800_000L;
    private static final int DAY_MILLIS = 86_400_000;
    private static final byte[] ZEROS = "0000-00-00T00:00:00.000Z".getBytes(ISO_8859_1);
    private static final int POINT = 19;

    private IsoTime() {}

    /** Whether it lies in the years 1970 to 9999, for which Extended JSON has this spelling. */
    static boolean isUsual(long millis) {
        return millis >= 0 && millis < YEAR_10000;
    }

    static String of(long millis) {
        if (!isUsual(millis)) {
            return Instant.ofEpochMilli(millis).toString();
        }
        LocalDate day = LocalDate.ofEpochDay(millis / DAY_MILLIS);
        int time = (int) (millis % DAY_MILLIS);
        byte[] text = ZEROS.clone();
        putPair(text, 0, day.getYear() / 100);
        putPair(text, 2, day.getYear() % 100);
        putPair(text, 5, day.getMonthValue());
        putPair(text, 8, day.getDayOfMonth());
        putPair(text, 11, time / 3_600_000);
        putPair(text, 14, time / 60_000 % 60);
        putPair(text, 17, time / 1000 % 60);
        if (time % 1000 == 0) {
            text[POINT] = 'Z';
            return new String(text, 0, POINT + 1, ISO_8859_1);
        }
        putPair(text, POINT + 1, time % 1000 / 10);
        text[POINT + 3] = (byte) ('0' + time % 10);
        return new String(text, ISO_8859_1);
    }

    private static void putPair(byte[] text, int at, int number) {
        text[at] = (byte) ('0' + number / 10);
        text[at + 1] = (byte) ('0' + number % 10);
    }
}
