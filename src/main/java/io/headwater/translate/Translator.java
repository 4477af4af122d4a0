package io.headwater.translate;

import io.headwater.command.ConfigFiles;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ReconcileConfig;
import io.headwater.connect.validation.ConfigValidator;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.connect.validation.PeerSettings;
import io.headwater.connect.validation.PeerSettings.Counterpart;
import io.headwater.connect.validation.PeerSettings.SettingRole;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** Translates one config, and judges what is left over. It connects to nothing. */
final class Translator {
    /**
     * @param failures why the config must not be used, if so
     * @param dropped the settings that were not carried over, and changed no record
     */
    record Translated(
            String name, Map<String, String> config, List<String> failures, List<String> dropped, List<String> notes) {}

    private static final String CONNECTOR_CLASS = "connector.class";

    private final Peer peer;
    private final Translation translation;
    private final ConfigDef definition;
    private final List<String> failures = new ArrayList<>();
    private final List<String> dropped = new ArrayList<>();

    Translator(Map<String, String> theirs) {
        translation = new Translation(theirs);
        peer = peerOf(translation.take(CONNECTOR_CLASS).orElse(""));
        definition = ConnectorConfigs.definition(peer.replacement.type());
    }

    private static Peer peerOf(String connectorClass) {
        List<Peer> peers = ServiceLoader.load(Peer.class).stream()
                .map(ServiceLoader.Provider::get)
                .toList();
        return peers.stream()
                .filter(peer -> ConfigFiles.meansClass(connectorClass, peer.connectorClass))
                .findFirst()
                .orElseThrow(() -> new ConfigException("The config's connector.class must be one of "
                        + String.join(
                                ", ",
                                peers.stream().map(peer -> peer.connectorClass).toList()) + "."));
    }

    /** @param offsets the peer's, as JSON */
    Translated translate(@Nullable String offsets, @Nullable String brokers) {
        translation.set(CONNECTOR_CLASS, peer.replacement.getClass().getName());
        peer.translate(translation);
        // Offsets are stored by the connector's name, and the peer's must stay as they are, for a way back.
        String name = translation.take("name").map(old -> old + "-headwater").orElse("headwater");
        translation.take("connector.plugin.version");
        renameSettings();
        WorkerSettings.carry(translation);
        if (offsets == null) {
            translation.note(
                    "Without --offsets-file, it starts as the other connector first did, not where that stopped.");
        } else {
            translation.set(HeadwaterConfig.START_FROM, "position");
            translation.set(HeadwaterConfig.START_POSITION, offsets);
            translation.ours.remove(HeadwaterConfig.START_TIME);
        }
        if (brokers == null) {
            translation.note("Without --bootstrap-server, it cannot read its topics, and so cannot repair them.");
        } else {
            translation.set(ReconcileConfig.BOOTSTRAP_SERVERS, brokers);
        }
        translation.refusals.forEach((setting, reason) -> failures.add(setting + ": " + reason));
        for (String setting : translation.untaken()) {
            translation.take(setting).ifPresent(value -> translation.giveBack(setting, ""));
        }
        translation.reasons.forEach(this::judge);
        if (failures.isEmpty()) {
            validate(name);
        }
        return new Translated(name, translation.ours, failures, dropped, translation.notes);
    }

    /** Values go as they are, since a space can be part of a password. */
    private void renameSettings() {
        for (String name : translation.untaken()) {
            String value = translation.peek(name);
            PeerSettings.of(name)
                    .filter(counterpart -> counterpart.role() == SettingRole.SAME && !value.isBlank())
                    .flatMap(counterpart ->
                            counterpart.among(peer.replacement.type()).stream().findFirst())
                    .filter(setting -> !translation.ours.containsKey(setting))
                    .ifPresent(setting -> {
                        translation.set(setting, value);
                        translation.take(name);
                    });
        }
    }

    private void judge(String setting, String reason) {
        Optional<Counterpart> counterpart = PeerSettings.of(setting);
        if (counterpart.isEmpty()) {
            // In a properties file, the rest of a broken line becomes a name.
            String shown = setting.matches("[^:@/+]{1,24}|[\\w-]{1,24}(\\.[\\w-]{1,40})+")
                    ? setting
                    : "A name of " + setting.length() + " characters";
            failures.add(shown + ": This setting is unknown, so it may hide data.");
            return;
        }
        List<String> ours = counterpart.get().among(peer.replacement.type());
        SettingRole role = counterpart.get().role();
        String effect = switch (role) {
            case HIDES -> "Without it, data that it keeps back could be sent.";
            case SHAPES -> "Without it, records can differ.";
            case RUNS, SAME -> "It does not change records.";
        };
        (role == SettingRole.HIDES || role == SettingRole.SHAPES ? failures : dropped)
                .add(setting + ": " + (reason + " " + effect).strip()
                        + (ours.isEmpty() ? "" : " See " + String.join(" and ", ours) + "."));
    }

    /** Secrets, placeholders and files are the worker's to check. Leaving them out also keeps them from the messages. */
    private void validate(String name) {
        Map<String, String> checked = new HashMap<>(Map.of("name", name));
        translation.ours.forEach((setting, value) -> {
            ConfigDef.ConfigKey key = definition.configKeys().get(setting);
            boolean secret = key != null && (key.type == ConfigDef.Type.PASSWORD || setting.endsWith(".file"));
            String standIn = setting.equals("topic.prefix") ? "prefix" : peer.standIns.apply(setting);
            if (!secret && !ConfigFiles.isUnresolved(value)) {
                checked.put(setting, value);
            } else if (standIn != null) {
                checked.put(setting, standIn);
            }
        });
        try {
            new ConfigValidator(peer.replacement.type()).settings(checked);
        } catch (ConfigException e) {
            failures.add("The new config would be refused. " + e.getMessage());
        }
    }
}
