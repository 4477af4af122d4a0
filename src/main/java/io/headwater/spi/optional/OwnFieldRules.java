package io.headwater.spi.optional;

import java.util.List;

/** For a {@code Database} whose own settings name fields, so that a name which no row has is reported like any rule. */
public interface OwnFieldRules {
    /** Makes no request. */
    List<OwnRule> fieldRules();

    interface OwnRule {
        /** The rule and its setting, for messages. */
        String label();

        /** Looks for the field in up to so many rows, as they are before any rule applies. Blocks. */
        Sighting lookFor(int rows);
    }

    enum Sighting {
        FOUND,
        NOT_FOUND,
        NO_ROWS
    }
}
