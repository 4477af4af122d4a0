package io.headwater.mongodb.bson;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.headwater.engine.value.Special;
import io.headwater.engine.value.Value;
import io.headwater.engine.value.Visitor;
import java.math.BigDecimal;
import java.time.Instant;

/**
 * A value as a record's key shows it. Values that MongoDB holds equal, such as 1, 1.0 and a decimal 1.00, get the same
 * text, and no others do.
 *
 * @param type tells {@code 1} from {@code "1"}, and an ObjectId from its hex
 */
public record KeyText(String text, String type) {
    public static KeyText of(Slice value) {
        return switch (value.type) {
            case Slice.STRING, Slice.SYMBOL -> ofText(value);
            case Slice.OBJECT_ID ->
                new KeyText((String) Extended.of(value, true).typed(), "objectid");
            case Slice.INT32, Slice.INT64 -> new KeyText(Long.toString(value.number()), "number");
            case Slice.DOUBLE, Slice.DECIMAL -> new KeyText(json(value), "number");
            case Slice.DATE -> new KeyText(Instant.ofEpochMilli(value.number()).toString(), "date");
            default ->
                value.type == Slice.BINARY && Extended.of(value, true).typed() instanceof String uuid
                        ? new KeyText(uuid, "uuid")
                        : new KeyText(json(value), "json");
        };
    }

    /** Text that is not UTF-8 can be held only by JSON's escapes. No valid string has the type {@code json}. */
    private static KeyText ofText(Slice value) {
        String text = value.text();
        boolean valid = text.indexOf('\uFFFD') < 0 || ExactText.isValid(value.exactText());
        return valid ? new KeyText(text, "string") : new KeyText(json(value), "json");
    }

    public static String json(Value value) {
        Writer writer = new Writer();
        value.walk(writer);
        return ExactText.escapedInJson(writer.json.toString());
    }

    private static final class Writer implements Visitor {
        private final StringBuilder json = new StringBuilder();

        /** Where a value or a name can go next. */
        private StringBuilder next() {
            boolean first = json.isEmpty() || "{[:".indexOf(json.charAt(json.length() - 1)) >= 0;
            return first ? json : json.append(',');
        }

        @Override
        public boolean isExact() {
            return true;
        }

        @Override
        public void beginObject() {
            next().append('{');
        }

        @Override
        public boolean field(String name) {
            text(name);
            json.append(':');
            return true;
        }

        @Override
        public void endObject() {
            json.append('}');
        }

        @Override
        public void beginList() {
            next().append('[');
        }

        @Override
        public void endList() {
            json.append(']');
        }

        @Override
        public void nullValue() {
            next().append("null");
        }

        @Override
        public void bool(boolean value) {
            next().append(value);
        }

        @Override
        public void integer(long value) {
            next().append(value);
        }

        /** The exact value, since the shortest spelling of a double is also that of another decimal. */
        @Override
        public void fraction(double value) {
            number(Double.isFinite(value) ? exact(new BigDecimal(value)) : Double.toString(value));
        }

        @Override
        public void number(String literal) {
            next().append(literal);
        }

        @Override
        public void text(String value) {
            JsonStringEncoder.getInstance().quoteAsString(value, next().append('"'));
            json.append('"');
        }

        @Override
        public void special(Special value) {
            if (value instanceof Extended.Decimal decimal) {
                String text = decimal.value().toString();
                number(decimal.value().isFinite() ? exact(new BigDecimal(text)) : text);
            } else if (value instanceof Extended.Rare rare && rare.value().type == Slice.SYMBOL) {
                text(rare.value().exactText());
            } else {
                value.walkJson(this);
            }
        }

        private static String exact(BigDecimal number) {
            BigDecimal least = number.stripTrailingZeros();
            return least.scale() < 0 && least.scale() > -40 ? least.toPlainString() : least.toString();
        }
    }
}
