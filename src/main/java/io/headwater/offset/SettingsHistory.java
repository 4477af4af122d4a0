package io.headwater.offset;

import com.fasterxml.jackson.core.type.TypeReference;
import java.util.List;
import java.util.stream.Stream;

/**
 * The settings under which a split last wrote to each set of topics. Earlier sets are kept, since a user who goes back
 * to an earlier topic name finds the topic as it was left. Immutable.
 *
 * @param fingerprints latest first
 * @param text the same as it is stored, which every offset repeats
 */
public record SettingsHistory(List<SettingsFingerprint> fingerprints, String text) {
    /** For an offset that says nothing of its settings. They are taken to be the present ones. */
    public static final SettingsHistory NONE = new SettingsHistory(List.of(), "");

    private static final int TOPIC_NAMES_KEPT = 4;

    public SettingsHistory followedBy(SettingsFingerprint latest) {
        List<SettingsFingerprint> next = Stream.concat(
                        Stream.of(latest), fingerprints.stream().filter(former -> !former.namesTopicsLike(latest)))
                .limit(TOPIC_NAMES_KEPT)
                .toList();
        return next.equals(fingerprints) ? this : new SettingsHistory(next, OffsetFields.pack(next));
    }

    static SettingsHistory read(OffsetFields fields, String name) {
        String text = fields.text(name);
        return text == null
                ? NONE
                : new SettingsHistory(fields.unpack(name, new TypeReference<List<SettingsFingerprint>>() {}), text);
    }
}
