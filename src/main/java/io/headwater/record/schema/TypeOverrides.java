package io.headwater.record.schema;

import io.headwater.config.EnumValidator;
import io.headwater.model.value.Special;
import io.headwater.record.filter.FieldRule;
import io.headwater.record.schema.FieldType.Basic;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The entries of {@code schema.types} for one object: for its own keys, and for the objects beneath. */
public final class TypeOverrides {
    private static final int MAX_PRECISION = 38;
    private static final Pattern TYPE = Pattern.compile("([a-z0-9]+)(?:\\((.{1,500})\\))?");
    private static final Pattern DIGITS = Pattern.compile("(?:(\\d{1,3}),)?(\\d{1,3})");
    private static final TypeOverrides NONE = new TypeOverrides();

    private final Map<String, FieldType> types = new TreeMap<>();
    private final Map<String, TypeOverrides> nested = new TreeMap<>();

    private TypeOverrides() {}

    public static List<FieldRule> parse(String text) {
        List<FieldRule> rules = FieldRule.parseActions(text, null, "price:decimal(2) or shop.orders:attrs:json.");
        for (FieldRule rule : rules) {
            parseType(rule.action());
            if (rule.hasWildcard() || rule.path().size() >= SchemaInferrer.MAX_DEPTH) {
                throw new IllegalArgumentException("Name " + rule.dotted() + " without *, in fewer than "
                        + SchemaInferrer.MAX_DEPTH + " steps. For an object whose keys are data, use map(<type>).");
            }
        }
        return rules;
    }

    /** One spelling for all that name an entry's type. */
    public static String spelling(FieldRule override) {
        return parseType(override.action()).spelling();
    }

    /** Whether an entry asks for a Struct or a map. */
    public static boolean nests(FieldRule override) {
        return override.path().size() > 1 || parseType(override.action()) instanceof FieldType.MapOf;
    }

    /** Of two entries for one field, the later holds. */
    static TypeOverrides of(List<FieldRule> rules, RoundingMode rounding) {
        TypeOverrides root = new TypeOverrides();
        for (FieldRule rule : rules) {
            TypeOverrides overrides = root;
            int last = rule.path().size() - 1;
            for (String step : rule.path().subList(0, last)) {
                overrides = overrides.nested.computeIfAbsent(step, name -> new TypeOverrides());
            }
            overrides.types.put(rule.path().get(last), parseType(rule.action()).rounded(rounding));
        }
        return root;
    }

    @Nullable
    FieldType type(String key) {
        return types.get(key);
    }

    TypeOverrides beneath(String key) {
        return nested.getOrDefault(key, NONE);
    }

    boolean names(String key) {
        return types.containsKey(key) || nested.containsKey(key);
    }

    Set<String> keys() {
        Set<String> keys = new TreeSet<>(types.keySet());
        keys.addAll(nested.keySet());
        return keys;
    }

    /** Reads a {@link FieldType#spelling}. */
    static FieldType stored(String spelling) {
        if (spelling.startsWith("list(")) {
            return new FieldType.ListOf(stored(spelling.substring(5, spelling.length() - 1)));
        }
        int slash = spelling.indexOf('/');
        if (slash > 0) {
            Special.Form form = new EnumValidator<>(Special.Form.class).parse("form", spelling.substring(slash + 1));
            return new FieldType.Native(new Special.NativeType(spelling.substring(0, slash), form));
        }
        return switch (spelling) {
            case "object" -> Basic.OBJECT;
            case "number" -> Basic.NUMBER;
            default -> parseType(spelling);
        };
    }

    static FieldType parseType(String text) {
        Matcher parts = TYPE.matcher(text.toLowerCase(Locale.ROOT).replaceAll("\\s", ""));
        String name = parts.matches() ? parts.group(1) : "";
        String argument = name.isEmpty() ? "" : Objects.requireNonNullElse(parts.group(2), "");
        return switch (argument.isEmpty() ? name : name + "()") {
            case "boolean", "bool" -> Basic.BOOLEAN;
            case "int64", "integer", "int", "long" -> Basic.INT64;
            case "float64", "double", "float" -> Basic.FLOAT64;
            case "string", "text" -> Basic.STRING;
            case "json" -> Basic.JSON;
            case "map" -> new FieldType.MapOf(Basic.JSON);
            case "map()" -> new FieldType.MapOf(parseType(argument));
            case "decimal", "decimal()" -> decimal(argument);
            case "timestamp", "timestamp()" -> timestamp(argument);
            default ->
                throw new IllegalArgumentException("'" + text + "' is not a type. Use boolean, int64, float64, string, "
                        + "decimal(<scale>), timestamp, timestamp(s), json or map(<type>).");
        };
    }

    private static FieldType decimal(String argument) {
        Matcher digits = DIGITS.matcher(argument);
        if (digits.matches()) {
            int precision = digits.group(1) == null ? MAX_PRECISION : Integer.parseInt(digits.group(1));
            int scale = Integer.parseInt(digits.group(2));
            if (precision > 0 && scale <= precision) {
                return new FieldType.Decimal(precision, scale, RoundingMode.UNNECESSARY);
            }
        }
        throw new IllegalArgumentException("Give a decimal its digits after the point, as in decimal(2), which has "
                + MAX_PRECISION + " in all; or the total too, as in decimal(10,2).");
    }

    private static FieldType timestamp(String unit) {
        return switch (unit) {
            case "", "ms", "millis", "milliseconds" -> new FieldType.Timestamp(false);
            case "s", "seconds" -> new FieldType.Timestamp(true);
            default -> throw new IllegalArgumentException("Numbers are read as timestamp(ms) or timestamp(s).");
        };
    }
}
