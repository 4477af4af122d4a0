package io.headwater.offset;

import io.headwater.model.TopicRepair;
import java.util.List;
import java.util.Map;

/**
 * The settings that shaped the records in one set of topics. It holds no secret and no literal, and grows with the
 * settings, not with the tables. Offsets store the names of its components.
 *
 * @param format by setting, the choices that a topic's readers depend on
 */
public record SettingsFingerprint(String prefix, String template, Map<String, String> format, List<HashedRule> rules) {

    /**
     * A {@link io.headwater.model.ShapingRule} as it is stored.
     *
     * @param path what a later run needs once the entry is gone: the field of a mask or a type override, or the hashes
     *     of an alternative's conditions; else empty
     */
    public record HashedRule(
            String setting,
            String tables,
            List<String> path,
            String hash,
            TopicRepair whenAdded,
            TopicRepair whenRemoved) {}

    public boolean namesTopicsLike(SettingsFingerprint other) {
        return prefix.equals(other.prefix) && template.equals(other.template);
    }
}
