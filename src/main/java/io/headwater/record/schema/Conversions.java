package io.headwater.record.schema;

import io.headwater.config.Times;
import io.headwater.model.value.Special;
import io.headwater.model.value.Tree;
import io.headwater.record.schema.FieldType.Basic;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts a scalar to the type that a type override asks for. Each method gives null rather than round unasked. */
final class Conversions {
    private static final int LONG_DIGITS = 19;
    private static final int MAX_TEXT = 100;
    private static final Pattern NUMBER = Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d{1,6})?");
    private static final Pattern DATE = Pattern.compile("(\\d{4}[-/][^\\[]+)(\\[.*])?");

    private Conversions() {}

    static @Nullable Object to(FieldType type, Object scalar) {
        if (type == Basic.INT64) {
            return whole(decimal(scalar, LONG_DIGITS, 0));
        }
        if (type instanceof FieldType.Decimal decimal) {
            return fitted(rounded(number(scalar), decimal), decimal.precision(), decimal.scale());
        }
        String text = text(scalar);
        if (text == null || type == Basic.STRING) {
            return text;
        }
        if (type == Basic.BOOLEAN) {
            return text.matches("(?i)true|false") ? Boolean.valueOf(text) : null;
        }
        return type == Basic.FLOAT64 ? float64(scalar, false) : null;
    }

    static @Nullable Double float64(Object scalar, boolean rounds) {
        BigDecimal number = number(scalar);
        if (number == null || !Double.isFinite(number.doubleValue())) {
            return null;
        }
        return rounds || BigDecimal.valueOf(number.doubleValue()).compareTo(number) == 0 ? number.doubleValue() : null;
    }

    private static @Nullable BigDecimal rounded(@Nullable BigDecimal number, FieldType.Decimal type) {
        if (number == null || number.scale() <= type.scale() || type.rounding() == RoundingMode.UNNECESSARY) {
            return number;
        }
        // Rounding 1E-999999 would divide by a number of a million digits.
        boolean tiny = number.scale() - number.precision() > type.scale();
        return tiny ? BigDecimal.ZERO : number.setScale(type.scale(), type.rounding());
    }

    private static @Nullable BigDecimal decimal(Object scalar, int precision, int scale) {
        return fitted(number(scalar), precision, scale);
    }

    private static @Nullable BigDecimal fitted(@Nullable BigDecimal number, int precision, int scale) {
        if (number == null) {
            return null;
        }
        boolean fits = number.signum() == 0
                || (number.scale() <= scale && number.precision() - number.scale() <= precision - scale);
        return fits ? number.setScale(scale) : null;
    }

    static @Nullable Long millis(Object scalar, boolean seconds) {
        if (scalar instanceof Special special && special.kind().form() == Special.Form.TIMESTAMP) {
            return (Long) special.typed();
        }
        String text = text(scalar);
        Matcher date = DATE.matcher(text == null || text.length() > MAX_TEXT ? "" : text);
        if (!date.matches()) {
            BigDecimal number = decimal(scalar, LONG_DIGITS + 3, seconds ? 3 : 0);
            return whole(number == null ? null : number.movePointRight(seconds ? 3 : 0));
        }
        try {
            Instant instant = Times.instant(date.group(1));
            return instant.equals(Instant.ofEpochMilli(instant.toEpochMilli())) ? instant.toEpochMilli() : null;
        } catch (IllegalArgumentException notATime) {
            return null;
        }
    }

    private static @Nullable Long whole(@Nullable BigDecimal number) {
        return number != null && number.toBigInteger().bitLength() < Long.SIZE ? number.longValue() : null;
    }

    private static @Nullable BigDecimal number(Object scalar) {
        String text = text(scalar);
        return text != null && text.length() <= MAX_TEXT && NUMBER.matcher(text).matches()
                ? new BigDecimal(text).stripTrailingZeros()
                : null;
    }

    private static @Nullable String text(Object scalar) {
        if (scalar instanceof Special special) {
            return special.typed() instanceof String text ? text : null;
        }
        if (scalar instanceof Tree.Literal literal) {
            return literal.text();
        }
        return scalar instanceof String || scalar instanceof Number || scalar instanceof Boolean
                ? scalar.toString()
                : null;
    }
}
