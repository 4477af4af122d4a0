package io.headwater.model;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row's identity in its table, one part for each of {@link Dialect#keyFields}. Equal exactly for the same row. */
public record Identity(List<@Nullable String> parts) {
    /** For the delete of a row whose record shows only its key. */
    public static final Identity UNKNOWN = new Identity(List.of());

    public static Identity of(@Nullable String... parts) {
        return new Identity(Arrays.asList(parts));
    }
}
