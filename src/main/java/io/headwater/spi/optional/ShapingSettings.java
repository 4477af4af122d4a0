package io.headwater.spi.optional;

import io.headwater.model.ShapingRule;
import java.util.List;

/** For a {@code Database} with settings of its own that shape records. When they change, the engine repairs the topics. */
public interface ShapingSettings {
    /** Makes no request. */
    List<ShapingRule> shapingRules();
}
