package io.headwater.record.key;

import io.headwater.model.value.JsonText;
import io.headwater.model.value.MappingVisitor;
import io.headwater.model.value.Special;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
import io.headwater.record.schema.SqlValues;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** A key under {@code key.format=json}: the fields that identify a row, as JSON text. */
public final class JsonKey {
    /** Names the text where a key must have fields. No key field has this name, which Avro refuses. */
    public static final List<String> FIELDS = List.of("$json");

    private JsonKey() {}

    public static List<@Nullable String> of(Value identityFields) {
        return List.of(JsonText.of(MappingVisitor.map(identityFields, UnaryOperator.identity(), JsonKey::canonical)));
    }

    /** Whether a key only wraps such text. */
    public static boolean isText(Struct key) {
        return key.schema().field(FIELDS.get(0)) != null;
    }

    /** Equal ids must share a partition whatever their types, or a delete of 5 could overtake the insert of 5.0. */
    private static Object canonical(Object scalar) {
        BigDecimal number;
        if (scalar instanceof Double fraction && Double.isFinite(fraction)) {
            number = new BigDecimal(fraction);
        } else if (scalar instanceof Special special && SqlValues.inJson(special) instanceof Tree.Literal digits) {
            number = new BigDecimal(digits.text());
        } else {
            return scalar;
        }
        if (number.compareTo(BigDecimal.valueOf(number.longValue())) == 0) {
            return number.longValue();
        }
        double nearest = number.doubleValue();
        return Double.isFinite(nearest) && number.compareTo(new BigDecimal(nearest)) == 0 ? nearest : scalar;
    }
}
