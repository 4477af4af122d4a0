package io.headwater.record.schema;

import io.headwater.model.value.Special;
import io.headwater.model.value.Visitor;

/**
 * A database's decimal that {@code schema.decimals} makes a number. Any numeric field that can hold it takes it.
 *
 * @param type what it asks for where its key has no such field
 * @param rounds whether a float64 field takes it although digits are lost
 */
record DecimalNumber(Special decimal, FieldType type, boolean rounds) implements Special {
    /** If not, it stays text. */
    boolean fits() {
        return type.hold(this) != null;
    }

    @Override
    public NativeType kind() {
        return decimal.kind();
    }

    @Override
    public Object typed() {
        return decimal.typed();
    }

    @Override
    public void walkJson(Visitor visitor) {
        decimal.walkJson(visitor);
    }
}
