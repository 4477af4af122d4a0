package io.headwater.record.key;

import io.headwater.model.value.JsonText;
import io.headwater.model.value.MappingVisitor;
import io.headwater.model.value.Special;
import io.headwater.model.value.Tree;
import java.math.BigDecimal;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The text of a key field, which is the same exactly for equal values. A string stays as it is, unless it could be
 * mistaken for the JSON in which every other value is written. A number has one text, whatever its type.
 */
final class KeyFieldText {
    private static final int MAX_PLAIN_DIGITS = 40;
    private static final Pattern LIKE_JSON =
            Pattern.compile("[\"{\\[].*|true|false|null|-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?", Pattern.DOTALL);

    private KeyFieldText() {}

    /** Null and a missing field are the same key. */
    static @Nullable String of(@Nullable Object node) {
        if (node == null) {
            return null;
        }
        if (node instanceof String text && !LIKE_JSON.matcher(text).matches()) {
            return text;
        }
        return node instanceof Long
                ? node.toString()
                : JsonText.of(
                        MappingVisitor.map(Tree.asValue(node), UnaryOperator.identity(), KeyFieldText::canonical));
    }

    private static Object canonical(Object node) {
        if (node instanceof Double fraction && Double.isFinite(fraction)) {
            boolean whole = fraction == Math.rint(fraction);
            return number(whole ? new BigDecimal(fraction) : new BigDecimal(JsonText.of(Tree.asValue(fraction))));
        } else if (node instanceof Tree.Literal literal) {
            return number(new BigDecimal(literal.text()));
        } else if (node instanceof Special special && special.kind().form() == Special.Form.DECIMAL_TEXT) {
            String text = (String) special.typed();
            return text.endsWith("NaN") || text.endsWith("Infinity")
                    ? Double.valueOf(text)
                    : number(new BigDecimal(text));
        }
        return node;
    }

    private static Tree.Literal number(BigDecimal number) {
        BigDecimal shortest = number.stripTrailingZeros();
        return new Tree.Literal(
                Math.abs(shortest.scale()) <= MAX_PLAIN_DIGITS ? shortest.toPlainString() : shortest.toString());
    }
}
