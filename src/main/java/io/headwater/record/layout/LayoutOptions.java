package io.headwater.record.layout;

import io.headwater.config.HeadwaterConfig;

/**
 * Which parts the values of a connector have.
 *
 * @param flat whether a value is the row alone
 * @param updates what an envelope tells of an update
 * @param oversize whether an envelope has {@code oversize}
 * @param embedsSchema whether the converter may write the schema into every record
 */
public record LayoutOptions(boolean flat, HeadwaterConfig.Updates updates, boolean oversize, boolean embedsSchema) {
    /** Whether an envelope has {@code changes}. */
    public boolean changes() {
        return updates.hasChanges();
    }
}
