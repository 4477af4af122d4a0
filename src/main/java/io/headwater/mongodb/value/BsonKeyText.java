package io.headwater.mongodb.value;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.headwater.model.value.BoxingVisitor;
import io.headwater.model.value.ExactText;
import io.headwater.model.value.Special;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * A value as a record's key shows it. Values that MongoDB holds equal, such as 1, 1.0 and a decimal 1.00, get the same
 * text, and no others do.
 *
 * @param type tells {@code 1} from {@code "1"}, and an ObjectId from its hex
 */
public record BsonKeyText(String text, String type) {
    public static BsonKeyText of(BsonSlice value) {
        return switch (value.type) {
            case BsonSlice.STRING, BsonSlice.SYMBOL -> ofText(value);
            case BsonSlice.OBJECT_ID ->
                new BsonKeyText((String) BsonSpecial.of(value, true).typed(), "objectid");
            case BsonSlice.INT32, BsonSlice.INT64 -> new BsonKeyText(Long.toString(value.number()), "number");
            case BsonSlice.DOUBLE, BsonSlice.DECIMAL -> new BsonKeyText(json(value), "number");
            case BsonSlice.DATE -> new BsonKeyText(IsoTime.of(value.number()), "date");
            default ->
                value.type == BsonSlice.BINARY && BsonSpecial.of(value, true).typed() instanceof String uuid
                        ? new BsonKeyText(uuid, "uuid")
                        : new BsonKeyText(json(value), "json");
        };
    }

    /** Text that is not UTF-8 can be held only by JSON's escapes. No valid string has the type {@code json}. */
    private static BsonKeyText ofText(BsonSlice value) {
        String text = value.text();
        boolean valid = text.indexOf('\uFFFD') < 0 || ExactText.isValid(value.exactText());
        return valid ? new BsonKeyText(text, "string") : new BsonKeyText(json(value), "json");
    }

    public static String json(Value value) {
        Writer writer = new Writer();
        value.walk(writer);
        return ExactText.escaped(writer.json.toString());
    }

    private static final class Writer extends BoxingVisitor {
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
            quote(name);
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
        protected void scalar(@Nullable Object value) {
            if (value instanceof String text) {
                quote(text);
            } else if (value instanceof Tree.BrokenText broken) {
                quote(broken.text());
            } else if (value instanceof Double fraction && Double.isFinite(fraction)) {
                // The exact value, since the shortest spelling of a double is also that of another decimal.
                next().append(exact(new BigDecimal(fraction)));
            } else if (value instanceof BsonSpecial.Rare rare && rare.value().type == BsonSlice.SYMBOL) {
                quote(rare.value().exactText());
            } else if (value instanceof Special decimal && decimal.kind().equals(BsonSpecial.DECIMAL)) {
                String text = (String) decimal.typed();
                next().append(text.endsWith("NaN") || text.endsWith("Infinity") ? text : exact(new BigDecimal(text)));
            } else if (value instanceof Special special) {
                special.walkJson(this);
            } else {
                next().append(value);
            }
        }

        private void quote(String text) {
            JsonStringEncoder.getInstance().quoteAsString(text, next().append('"'));
            json.append('"');
        }

        private static String exact(BigDecimal number) {
            BigDecimal least = number.stripTrailingZeros();
            return least.scale() < 0 && least.scale() > -40 ? least.toPlainString() : least.toString();
        }
    }
}
