package io.headwater.mongodb;

import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Dialect;
import io.headwater.model.SourceException;
import io.headwater.mongodb.client.MongoErrors;
import io.headwater.mongodb.config.MongoConfig;
import io.headwater.mongodb.config.UserPipeline;
import io.headwater.mongodb.layout.DebeziumLayout;
import io.headwater.mongodb.layout.MongoLayout;
import io.headwater.mongodb.position.MongoPosition;
import io.headwater.mongodb.position.MongoSplitId;
import io.headwater.mongodb.snapshot.IdRange;
import io.headwater.spi.Database;
import io.headwater.spi.DatabaseType;
import io.headwater.spi.Meters;
import io.headwater.spi.layout.LayoutName;
import io.headwater.spi.layout.PeerLayout;
import io.headwater.spi.optional.ConfigValidation;
import io.headwater.spi.optional.EventFilter;
import io.headwater.spi.optional.OffsetValidation;
import io.headwater.spi.optional.PeerLayouts;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.common.config.ConfigDef;

/** MongoDB, as the engine sees it. */
final class MongoType implements DatabaseType, PeerLayouts, ConfigValidation, OffsetValidation, EventFilter {
    private static final Dialect DIALECT = new Dialect(
            "mongodb",
            List.of("id", "id_type", "shard_key"),
            List.of("_id"),
            List.of(new Dialect.SourceField("ord", Dialect.Type.INTEGER)),
            false);

    @Override
    public Dialect dialect() {
        return DIALECT;
    }

    @Override
    public Map<LayoutName, Function<HeadwaterConfig, PeerLayout>> layouts() {
        return Map.of(LayoutName.DEBEZIUM, DebeziumLayout::new, LayoutName.OFFICIAL, MongoLayout::new);
    }

    @Override
    public void define(ConfigDef settings) {
        MongoConfig.define(settings);
    }

    @Override
    public List<ConfigProblem> check(HeadwaterConfig settings) {
        return new MongoConfigCheck(new MongoConfig(settings)).problems();
    }

    @Override
    public Set<String> filteredTables(HeadwaterConfig settings) {
        return UserPipeline.parse(settings.text(MongoConfig.PIPELINE)).filtersEvents() ? Set.of(EVERY_TABLE) : Set.of();
    }

    @Override
    public void checkOffset(String split, String position) {
        MongoSplitId.parse(split);
        MongoPosition.parse(position);
    }

    @Override
    public Database connect(HeadwaterConfig settings, Meters meters) {
        return new MongoDatabaseSource(new MongoConfig(settings));
    }

    @Override
    public List<ConfigProblem> probe(HeadwaterConfig settings) {
        return MongoValidator.run(new MongoConfig(settings));
    }

    @Override
    public void checkRange(String range) {
        IdRange.parse(range);
    }

    @Override
    public String connectionSetting() {
        return MongoConfig.URI;
    }

    @Override
    public SourceException classify(RuntimeException error) {
        return MongoErrors.classify(error);
    }
}
