package io.headwater.spi.optional;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * For a {@code Database} that can tell the rows which another connector wrote to a topic before Headwater took it over.
 * They have no row header, and would otherwise never be reconciled.
 */
public interface PeerRows {
    /**
     * What {@code PeerFormat.keySpelling} would give for this record, or null if it is no row in the chosen layout. May
     * block.
     *
     * @param keyTexts what the key's text would be under each converter that may have written it
     */
    @Nullable
    String keySpelling(List<String> keyTexts, byte[] value);
}
