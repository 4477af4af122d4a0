package io.headwater.spi.optional;

import io.headwater.model.Identity;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import java.util.function.Function;

/** For a {@code Database} that can tell from a row's identity what a delete's {@code before} should show. */
public interface IdentityDecoder {
    /**
     * Gives {@code Change.identityFields} for an identity that this database once gave. The table may be gone. May
     * block; the result does not, and throws {@link IllegalArgumentException} for text that is no such identity.
     */
    Function<Identity, Value> identityFields(Table table);
}
