package io.headwater.config;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads durations and instants as people write them. */
public final class Times {
    private static final Pattern AMOUNT = Pattern.compile("(\\d{1,9})\\s*([a-z]+)");
    private static final Pattern INSTANT = Pattern.compile(
            "(\\d{4})[-/](\\d\\d)[-/](\\d\\d)(?:[T ]+(\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?))?\\s*(Z|UTC|GMT|[+-][\\d:]+)?");

    private Times() {}

    public static Duration duration(String text) {
        Matcher amount = AMOUNT.matcher(text.strip().toLowerCase(Locale.ROOT));
        String fix = "Give a whole number above zero and its unit, such as 500ms, 30s, 5m, 2h or 1d.";
        if (!amount.matches() || Long.parseLong(amount.group(1)) == 0) {
            throw new IllegalArgumentException(fix);
        }
        long count = Long.parseLong(amount.group(1));
        return switch (amount.group(2)) {
            case "ms", "millis", "millisecond", "milliseconds" -> Duration.ofMillis(count);
            case "s", "sec", "secs", "second", "seconds" -> Duration.ofSeconds(count);
            case "m", "min", "mins", "minute", "minutes" -> Duration.ofMinutes(count);
            case "h", "hr", "hrs", "hour", "hours" -> Duration.ofHours(count);
            case "d", "day", "days" -> Duration.ofDays(count);
            default -> throw new IllegalArgumentException(fix);
        };
    }

    /** A time with no zone is UTC. Dates that start with the day or the month are ambiguous, and so refused. */
    public static Instant instant(String text) {
        String clean = text.strip().toUpperCase(Locale.ROOT);
        if (clean.matches("\\d{10}")) {
            return Instant.ofEpochSecond(Long.parseLong(clean));
        }
        if (clean.matches("\\d{13}")) {
            return Instant.ofEpochMilli(Long.parseLong(clean));
        }
        String fix = "Give the year first, as in 2026-01-31T09:30:00Z or 2026-01-31 09:30 +01:00, "
                + "or seconds or milliseconds since 1970.";
        Matcher parts = INSTANT.matcher(clean);
        if (!parts.matches()) {
            throw new IllegalArgumentException(fix);
        }
        try {
            String date = String.join("-", parts.group(1), parts.group(2), parts.group(3));
            return LocalDateTime.parse(date + "T" + Objects.requireNonNullElse(parts.group(4), "00:00"))
                    .atZone(ZoneId.of(Objects.requireNonNullElse(parts.group(5), "Z")))
                    .toInstant();
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("There is no such time. " + fix, e);
        }
    }
}
