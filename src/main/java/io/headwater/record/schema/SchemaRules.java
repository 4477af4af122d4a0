package io.headwater.record.schema;

import io.headwater.record.filter.FieldRule;
import java.util.List;

/**
 * The settings under which a topic's schema is inferred.
 *
 * @param flat whether a row is a record's whole value, and so never null
 * @param maxBytes the largest record that can be sent
 */
public record SchemaRules(
        String namespace,
        List<FieldRule> typeOverrides,
        int maxFields,
        boolean frozen,
        boolean numbersAreDoubles,
        boolean flat,
        int maxBytes,
        ColumnRules columns) {
    /** For reading a stored schema, with no limits. */
    public static SchemaRules forReading(List<FieldRule> typeOverrides) {
        return new SchemaRules("check", typeOverrides, Integer.MAX_VALUE, false, false, false, 0, ColumnRules.DEFAULT);
    }
}
