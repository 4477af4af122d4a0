package io.headwater.record.config;

import io.headwater.config.ConfigProblems;
import io.headwater.config.EnumValidator;
import io.headwater.config.HeadwaterConfig;
import io.headwater.spi.layout.PeerLayout;
import java.util.Map;
import java.util.TreeMap;

/** Refuses what another connector's layout has no place for, which would otherwise be ignored. */
record PeerLayoutCheck(HeadwaterConfig settings, RecordConfig records) {
    void check(ConfigProblems problems) {
        String layout = RecordConfig.RECORD_LAYOUT + "=" + EnumValidator.spelling(records.layout());
        PeerLayout peer = records.peerLayout();
        if (peer == null) {
            problems.add(RecordConfig.RECORD_LAYOUT, "This connector has no " + layout + ". Choose another layout.");
            return;
        }
        problems.addAll(peer.problems());
        ownSettings()
                .forEach((setting, isSet) -> problems.addIf(
                        isSet,
                        setting,
                        "The records of " + layout + " have no place for " + setting + "="
                                + settings.values().get(setting) + ". Remove that, or " + RecordConfig.RECORD_LAYOUT
                                + "."));
        problems.addIf(
                records.isBytes("key.converter") || records.isBytes("value.converter"),
                RecordConfig.RECORD_LAYOUT,
                "ByteArrayConverter cannot write the records of " + layout
                        + ". Use the converters that the other connector had.");
    }

    /** Whether each of the settings that only Headwater's own layout can honour is in use. */
    private Map<String, Boolean> ownSettings() {
        Map<String, Boolean> used = new TreeMap<>();
        records.sink().inUse().forEach(setting -> used.put(setting, true));
        used.put(RecordConfig.RECORD_FORMAT, records.givesBytes());
        used.put(RecordConfig.RECORD_SHAPE, records.flat());
        used.put(RecordConfig.KEY_FIELDS, records.hasKeyFields());
        used.put(RecordConfig.KEY_UNIQUE, records.keyUnique());
        used.put(RecordConfig.ON_OVERSIZE, records.onOversize() == RecordConfig.OnOversize.REFERENCE);
        used.put(
                RecordConfig.SCHEMA_TYPES,
                !settings.text(RecordConfig.SCHEMA_TYPES).isEmpty());
        used.put(HeadwaterConfig.UPDATES, settings.updates() == HeadwaterConfig.Updates.BOTH);
        used.put(RecordConfig.SCHEMA_FROZEN, records.frozen());
        used.put(HeadwaterConfig.ON_DROP, settings.onDrop() == HeadwaterConfig.OnDrop.TRUNCATE);
        return used;
    }
}
