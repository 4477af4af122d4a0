package io.headwater.audit;

import io.headwater.command.ConfigFiles;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ReconcileConfig;
import io.headwater.connect.HeadwaterConnector;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.Operation;
import io.headwater.model.SourceException;
import io.headwater.record.config.RecordConfig;
import io.headwater.spi.DatabaseType;
import io.headwater.spi.layout.PeerLayout;
import io.headwater.spi.optional.ConfigValidation;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.connect.source.SourceConnector;

/** The connector whose topics are audited. */
record AuditedConnector(DatabaseType type, HeadwaterConfig settings, RecordConfig records) {
    static AuditedConnector read(AuditOptions options) throws IOException {
        Map<String, String> config = ConfigFiles.connector(options.connector());
        if (options.brokers() != null) {
            // The config's credentials are for its own brokers.
            config.keySet().removeIf(ReconcileConfig::isKafkaSetting);
            config.put(ReconcileConfig.BOOTSTRAP_SERVERS, options.brokers());
        }
        DatabaseType type = type(config.getOrDefault("connector.class", "").strip());
        Set<String> ours = ConnectorConfigs.definition(type).names();
        ConfigFiles.requireResolved(
                config,
                name -> ours.contains(name) || ReconcileConfig.isKafkaSetting(name) || name.contains(".converter."));
        if (!config.getOrDefault("transforms", "").isBlank()) {
            throw SourceException.fatal(
                    "The connector has transforms, which the audit does not run. If they leave rows as they"
                            + " are, remove \"transforms\" from a copy of the config.");
        }
        // Nothing is sent, so no row is too large.
        config.remove(RecordConfig.PRODUCER_LIMIT);
        config.put(RecordConfig.RECORD_MAX_BYTES, Integer.toString(Integer.MAX_VALUE));
        HeadwaterConfig settings = ConnectorConfigs.parse(type, config);
        AuditedConnector audited = new AuditedConnector(type, settings, new RecordConfig(settings));
        audited.checkTopicsHoldTables();
        return audited;
    }

    Optional<String> name() {
        return Optional.ofNullable(settings.originalsStrings().get("name")).map(String::strip);
    }

    private void checkTopicsHoldTables() {
        Stream.concat(
                        records.problems().stream(),
                        type instanceof ConfigValidation validation
                                ? validation.check(settings).stream()
                                : Stream.empty())
                .findFirst()
                .ifPresent(problem -> {
                    throw SourceException.fatal(problem.withSetting());
                });
        String only = " Only topics that hold every row's whole state, under a key of its own, can be compared.";
        if (settings.updates() == HeadwaterConfig.Updates.CHANGES) {
            throw SourceException.fatal("Under updates=changes a record holds a part of its row." + only);
        }
        if (!settings.operations().containsAll(Operation.WRITES)) {
            throw SourceException.fatal("The setting operations leaves changes out." + only);
        }
        PeerLayout peer = records.peerLayout();
        if (peer != null && (!peer.replays() || peer.rowReader() == null)) {
            throw SourceException.fatal("These records of record.layout are a log of changes." + only);
        }
        if (records.mayShareKeys()) {
            throw SourceException.fatal("With key.fields and without key.unique=true, rows share keys." + only);
        }
    }

    private static DatabaseType type(String name) {
        return ServiceLoader.load(SourceConnector.class).stream()
                .filter(found -> HeadwaterConnector.class.isAssignableFrom(found.type()))
                .filter(found -> ConfigFiles.meansClass(name, found.type().getName()))
                .findFirst()
                .map(found -> ((HeadwaterConnector) found.get()).type())
                .orElseThrow(() -> SourceException.fatal(
                        "The config's connector.class must be one of Headwater's, and is \"" + name + "\"."));
    }
}
