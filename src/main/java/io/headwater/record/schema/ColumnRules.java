package io.headwater.record.schema;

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

/** What {@code schema.nested}, {@code schema.decimals} and {@code schema.rounding} make of a row's values. */
public final class ColumnRules {
    public static final String TEXT = "text";
    public static final ColumnRules DEFAULT = new ColumnRules(false, TEXT, RoundingMode.UNNECESSARY, List.of());

    /** Whether a row is plain columns, with its objects and lists as JSON text. */
    final boolean plain;

    final RoundingMode rounding;
    private final @Nullable FieldType decimals;
    private final List<String> reserved;

    /** @param reserved the names that no top-level field may have */
    public ColumnRules(boolean plain, String decimals, RoundingMode rounding, List<String> reserved) {
        FieldType type = decimalsType(decimals);
        this.plain = plain;
        this.rounding = rounding;
        this.decimals = type == null ? null : type.rounded(rounding);
        this.reserved = reserved;
    }

    /** One spelling for all that name a value of {@code schema.decimals}. Throws IllegalArgumentException for any other. */
    public static String parseDecimals(String text) {
        FieldType type = decimalsType(text);
        return type == null ? TEXT : type.spelling();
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
        return plain || decimals != null ? MappingVisitor.map(row, UnaryOperator.identity(), this::scalar) : row;
    }

    /** The whole value of a key. An object or a list that is not looked into has no type but JSON text. */
    @Nullable
    Object cell(@Nullable Object value) {
        return plain && (value instanceof Tree.Fields || value instanceof Tree.Items) ? Tree.asValue(value) : value;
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
        return plain ? SqlValues.inColumn(scalar) : scalar;
    }
}
