package io.headwater.record.schema;

import static java.util.Objects.requireNonNull;

import io.headwater.model.SourceException;
import io.headwater.model.value.MappingVisitor;
import io.headwater.model.value.Special;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
import io.headwater.record.schema.FieldType.Basic;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/** What the settings for sinks, and the converter, make of a row's values. */
public final class ColumnRules {
    public static final String TEXT = "text";
    static final ColumnRules DEFAULT = new ColumnRules(false, false, false, TEXT, RoundingMode.UNNECESSARY, List.of());

    /** Whether a row is plain columns, with its objects and lists as JSON text. */
    final boolean plain;

    final boolean protobuf;
    final RoundingMode rounding;
    private final boolean sums;
    private final @Nullable FieldType decimals;
    private final List<String> reserved;

    /**
     * @param sums whether all the numbers of a key are in one field
     * @param protobuf whether the converter is Protobuf's, which has no null in a list, and no timestamp outside the
     *     years 1 to 9999
     * @param reserved the names that no top-level field may have
     */
    public ColumnRules(
            boolean plain,
            boolean sums,
            boolean protobuf,
            String decimals,
            RoundingMode rounding,
            List<String> reserved) {
        FieldType type = decimalsType(decimals);
        this.plain = plain;
        this.sums = sums;
        this.protobuf = protobuf;
        this.rounding = rounding;
        this.decimals = type == null ? null : type.rounded(rounding);
        this.reserved = reserved;
    }

    /** One spelling for all that name a value of {@code schema.decimals}. Throws IllegalArgumentException for any other. */
    public static String parseDecimals(String text) {
        FieldType type = decimalsType(text);
        return type == null ? TEXT : type.spelling();
    }

    /** Whether a value of {@code schema.decimals} has room for every int64, and for fractions. */
    public static boolean holdsIntegers(String decimals) {
        return decimalsType(decimals) instanceof FieldType.Decimal type
                && type.scale() > 0
                && type.hold(Long.MAX_VALUE) != null;
    }

    private static @Nullable FieldType decimalsType(String text) {
        if (!text.matches("(?is)\\s*(text|string|decimal.*|float64|double)\\s*")) {
            throw new IllegalArgumentException("Use text, float64, or a type such as decimal(38,18).");
        }
        FieldType type = TypeOverrides.parseType(text);
        return type == Basic.STRING ? null : type;
    }

    ColumnNames namesOfRow() {
        return new ColumnNames(plain, reserved);
    }

    Value row(Value row) {
        return plain || protobuf || decimals != null
                ? MappingVisitor.map(row, UnaryOperator.identity(), this::scalar)
                : row;
    }

    /** The whole value of a key. An object or a list that is not looked into has no type but JSON text. */
    @Nullable
    Object cell(@Nullable Object value) {
        boolean text = value instanceof Tree.Items list
                ? plain || (protobuf && list.values().contains(null))
                : plain && value instanceof Tree.Fields;
        return text ? Tree.asValue(value) : value;
    }

    /** The type that an inferred one is published with. A field never changes its type, and a fraction may follow any integer. */
    FieldType settled(FieldType inferred) {
        return sums && inferred == Basic.INT64 ? requireNonNull(decimals) : inferred;
    }

    /** Called for each column that turns a value down. Throws if a sum over that column would then be short. */
    void requireNotSummed(Column column, Object refused) {
        if (sums && isNumeric(column.type) && isFinite(refused)) {
            throw SourceException.fatal("The field " + column.name + " of "
                    + column.owner.compiled().schema().name() + " is " + column.type.spelling()
                    + ", and cannot hold one of its numbers exactly, so a sum would miss it. If the number has too many"
                    + " places, set schema.rounding=half-even. Or set schema.numbers=inferred, which sends it to a"
                    + " sibling field.");
        }
    }

    private static boolean isNumeric(FieldType type) {
        return type == Basic.INT64 || type == Basic.FLOAT64 || type instanceof FieldType.Decimal;
    }

    private static boolean isFinite(Object value) {
        Object number = value instanceof DecimalNumber decimal ? SqlValues.inJson(decimal) : value;
        return number instanceof Tree.Literal || (number instanceof Number n && Double.isFinite(n.doubleValue()));
    }

    Value json(Object node) {
        return plain ? SqlValues.json(Tree.asValue(node)) : Tree.asValue(node);
    }

    /** Sinks know JSON text by Debezium's marks, and give it a JSON column. */
    SchemaBuilder marked(FieldType type, SchemaBuilder schema) {
        return plain && type == Basic.JSON
                ? schema.name("io.debezium.data.Json").parameter("__debezium.source.column.type", "JSONB")
                : schema;
    }

    private Object scalar(Object scalar) {
        if (decimals != null
                && scalar instanceof Special special
                && special.kind().form() == Special.Form.DECIMAL_TEXT) {
            return new DecimalNumber(special, decimals, rounding != RoundingMode.UNNECESSARY);
        }
        return plain ? SqlValues.inColumn(scalar) : protobuf ? SqlValues.inYears(scalar) : scalar;
    }
}
