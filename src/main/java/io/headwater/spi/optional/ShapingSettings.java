package io.headwater.spi.optional;

import io.headwater.model.ShapingRule;
import java.util.List;
import java.util.Map;

/** For a {@code Database} with settings of its own that shape records. When they change, the engine repairs the topics. */
public interface ShapingSettings {
    /** Makes no request. */
    List<ShapingRule> shapingRules();

    /** The values of the settings that change the types of fields, and so cannot change once a topic has rows. */
    default Map<String, String> formats() {
        return Map.of();
    }
}
