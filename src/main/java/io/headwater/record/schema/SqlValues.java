package io.headwater.record.schema;

import io.headwater.model.value.ExactText;
import io.headwater.model.value.MappingVisitor;
import io.headwater.model.value.Special;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
import java.time.Instant;
import java.util.Base64;

/** Spells values so that a SQL database stores them, and its JSON functions read them. */
public final class SqlValues {
    private static final long YEAR_1 = Instant.parse("0001-01-01T00:00:00Z").toEpochMilli();
    private static final long YEAR_10000 =
            Instant.parse("+10000-01-01T00:00:00Z").toEpochMilli();

    private SqlValues() {}

    /** PostgreSQL refuses NUL and half a surrogate pair, in text and in jsonb. Each becomes the six characters of its escape. */
    public static String text(String text) {
        return ExactText.escaped(text).replace("\0", "\\u0000");
    }

    /** The value with numbers as numbers and all else that JSON lacks as strings, where Extended JSON has objects. */
    public static Value json(Value value) {
        return MappingVisitor.map(value, SqlValues::text, SqlValues::inJson);
    }

    static Object inColumn(Object scalar) {
        if (scalar instanceof String text) {
            return text(text);
        } else if (scalar instanceof Tree.BrokenText broken) {
            return text(broken.text());
        }
        return inYears(scalar);
    }

    /** A date outside the years 1 to 9999 becomes ISO 8601 text. */
    static Object inYears(Object scalar) {
        if (scalar instanceof Special date && date.kind().form() == Special.Form.TIMESTAMP) {
            long millis = (Long) date.typed();
            return millis >= YEAR_1 && millis < YEAR_10000 ? date : inJson(date);
        }
        return scalar;
    }

    /** A String, or the node of a finite number or a boolean. */
    public static Object inJson(Object scalar) {
        if (scalar instanceof Double fraction && !Double.isFinite(fraction)) {
            return fraction.toString();
        }
        if (!(scalar instanceof Special special)) {
            return inColumn(scalar);
        }
        Object typed = special.typed();
        return switch (special.kind().form()) {
            case TEXT -> text((String) typed);
            case DECIMAL_TEXT -> typed.toString().matches("-?\\d.*") ? new Tree.Literal((String) typed) : typed;
            case BYTES -> Base64.getEncoder().encodeToString((byte[]) typed);
            case TIMESTAMP -> Instant.ofEpochMilli((Long) typed).toString();
        };
    }
}
