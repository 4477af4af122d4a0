package io.headwater.connect.validation;

import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ReadConfigDef;
import io.headwater.config.ReconcileConfig;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.config.RecordConfigDef;
import io.headwater.spi.DatabaseType;
import io.headwater.spi.optional.EventFilter;
import io.headwater.spi.optional.PeerLayouts;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigDef;

/** Puts a connector's config together from its database's settings and those that all databases share. */
public final class ConnectorConfigs {
    private ConnectorConfigs() {}

    public static ConfigDef definition(DatabaseType type) {
        ConfigDef definition = new ConfigDef();
        type.define(definition);
        RecordConfigDef.define(definition);
        ReadConfigDef.define(definition);
        ReconcileConfig.define(definition);
        return definition;
    }

    public static HeadwaterConfig parse(DatabaseType type, Map<String, String> properties) {
        HeadwaterConfig config = new HeadwaterConfig(
                definition(type),
                type.dialect(),
                settings -> type instanceof EventFilter filter ? filter.filteredTables(settings) : Set.of(),
                properties);
        if (type instanceof PeerLayouts layouts) {
            RecordConfig.setLayouts(config, layouts);
        }
        return config;
    }
}
