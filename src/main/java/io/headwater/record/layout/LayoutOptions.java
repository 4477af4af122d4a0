package io.headwater.record.layout;

/**
 * Which parts the values of a connector have.
 *
 * @param flat whether a value is the row alone
 * @param changes whether an envelope has {@code changes}
 * @param oversize whether an envelope has {@code oversize}
 * @param embedsSchema whether the converter may write the schema into every record
 */
public record LayoutOptions(boolean flat, boolean changes, boolean oversize, boolean embedsSchema) {}
