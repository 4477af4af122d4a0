package io.headwater.connect;

import static java.util.Objects.requireNonNull;

import io.headwater.connect.assignment.SplitDiscovery;
import io.headwater.connect.validation.ConfigValidator;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.connect.validation.OffsetValidator;
import io.headwater.spi.DatabaseType;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.source.ConnectorTransactionBoundaries;
import org.apache.kafka.connect.source.ExactlyOnceSupport;
import org.apache.kafka.connect.source.SourceConnector;
import org.jspecify.annotations.Nullable;

/** Lists a database's work as splits and assigns them to tasks. */
public abstract class HeadwaterConnector extends SourceConnector {
    private final DatabaseType type;
    private final Class<? extends HeadwaterTask> taskClass;
    private @Nullable SplitDiscovery discovery;

    protected HeadwaterConnector(DatabaseType type, Class<? extends HeadwaterTask> taskClass) {
        this.type = type;
        this.taskClass = taskClass;
    }

    static String release() {
        return Objects.requireNonNullElse(HeadwaterConnector.class.getPackage().getImplementationVersion(), "unknown");
    }

    /** For tools that read the database as this connector does. */
    public DatabaseType type() {
        return type;
    }

    @Override
    public String version() {
        return release();
    }

    @Override
    public Class<? extends Task> taskClass() {
        return taskClass;
    }

    @Override
    public ConfigDef config() {
        return ConnectorConfigs.definition(type);
    }

    @Override
    public Config validate(Map<String, String> properties) {
        return new ConfigValidator(type).validate(properties);
    }

    @Override
    public void start(Map<String, String> properties) {
        discovery = SplitDiscovery.start(type, new ConfigValidator(type).settings(properties), context());
    }

    @Override
    public List<Map<String, String>> taskConfigs(int maxTasks) {
        return requireNonNull(discovery).taskConfigs(maxTasks);
    }

    @Override
    public void stop() {
        if (discovery != null) {
            discovery.stop();
        }
    }

    @Override
    public ExactlyOnceSupport exactlyOnceSupport(Map<String, String> properties) {
        return ExactlyOnceSupport.SUPPORTED;
    }

    /** Validation tells which settings rule it out, where the worker's own message would not. */
    @Override
    public ConnectorTransactionBoundaries canDefineTransactionBoundaries(Map<String, String> properties) {
        return ConnectorTransactionBoundaries.SUPPORTED;
    }

    @Override
    public boolean alterOffsets(Map<String, String> properties, Map<Map<String, ?>, Map<String, ?>> offsets) {
        offsets.forEach((partition, offset) -> OffsetValidator.check(type, partition, offset));
        return true;
    }
}
