package io.headwater.neo4j;

import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Dialect;
import io.headwater.model.SourceException;
import io.headwater.neo4j.client.Neo4jErrors;
import io.headwater.neo4j.config.Neo4jConfig;
import io.headwater.neo4j.config.Neo4jConnectionConfig;
import io.headwater.neo4j.layout.Neo4jLayout;
import io.headwater.neo4j.layout.Neo4jLayoutConfig;
import io.headwater.neo4j.position.Neo4jPosition;
import io.headwater.neo4j.snapshot.Neo4jSnapshotReader;
import io.headwater.neo4j.snapshot.StartRange;
import io.headwater.neo4j.stream.NoFeed;
import io.headwater.neo4j.value.Neo4jEvent;
import io.headwater.neo4j.value.Neo4jRow;
import io.headwater.spi.Database;
import io.headwater.spi.DatabaseType;
import io.headwater.spi.Meters;
import io.headwater.spi.layout.LayoutName;
import io.headwater.spi.layout.PeerLayout;
import io.headwater.spi.optional.ConfigValidation;
import io.headwater.spi.optional.EventFilter;
import io.headwater.spi.optional.OffsetValidation;
import io.headwater.spi.optional.PeerLayouts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.common.config.ConfigDef;

/** Neo4j, as the engine sees it. */
public final class Neo4jType implements DatabaseType, EventFilter, ConfigValidation, OffsetValidation, PeerLayouts {
    private static final Dialect DIALECT =
            new Dialect("neo4j", List.of(Neo4jRow.ID), List.of(Neo4jRow.ID), Neo4jEvent.SOURCE_FIELDS, false);
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(15);

    @Override
    public Dialect dialect() {
        return DIALECT;
    }

    @Override
    public void define(ConfigDef settings) {
        Neo4jConnectionConfig.define(settings);
        Neo4jLayoutConfig.define(settings);
    }

    @Override
    public Set<String> filteredTables(HeadwaterConfig settings) {
        return new Neo4jConfig(settings).filteredTables();
    }

    @Override
    public boolean acceptsSetting(String setting) {
        return setting.startsWith(Neo4jConfig.PREFIX);
    }

    @Override
    public Map<LayoutName, Function<HeadwaterConfig, PeerLayout>> layouts() {
        return Map.of(LayoutName.OFFICIAL, Neo4jLayout::new);
    }

    @Override
    public List<ConfigProblem> check(HeadwaterConfig settings) {
        return new Neo4jConfigCheck(settings).problems();
    }

    @Override
    public void checkOffset(String split, String position) {
        if (Neo4jPosition.parse(position).isEmpty() && !position.equals(NoFeed.POSITION.text())) {
            throw new IllegalArgumentException(
                    "The position must be a change identifier, as db.cdc.current() gives one, or none.");
        }
    }

    @Override
    public Database connect(HeadwaterConfig settings, Meters meters) {
        return new Neo4jDatabaseSource(settings, CONNECT_TIMEOUT);
    }

    @Override
    public List<ConfigProblem> probe(HeadwaterConfig settings) {
        return Neo4jValidator.run(settings);
    }

    @Override
    public void checkRange(String range) {
        if (StartRange.parse(range).isEmpty()) {
            Neo4jSnapshotReader.Range.parse(range);
        }
    }

    @Override
    public String connectionSetting() {
        return Neo4jConnectionConfig.URI_SETTING;
    }

    @Override
    public SourceException classify(RuntimeException error) {
        return Neo4jErrors.diagnose(error).meaning();
    }
}
