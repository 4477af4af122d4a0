package io.headwater.mongodb;

import io.headwater.engine.config.Problem;
import io.headwater.engine.config.Settings;
import io.headwater.engine.source.Database;
import io.headwater.engine.source.DatabaseType;
import io.headwater.engine.source.Dialect;
import io.headwater.engine.source.Meters;
import io.headwater.engine.source.SourceException;
import java.util.List;
import org.apache.kafka.common.config.ConfigDef;

final class MongoDbType implements DatabaseType {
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
    public void define(ConfigDef settings) {
        MongoSettings.define(settings);
    }

    @Override
    public List<Problem> check(Settings settings) {
        return new MongoSettings(settings).problems();
    }

    @Override
    public void checkOffset(String split, String position) {
        StreamShare.parse(split);
        StreamPosition.parse(position);
    }

    @Override
    public Database connect(Settings settings, Meters meters) {
        return new Deployment(new MongoSettings(settings));
    }

    @Override
    public List<Problem> probe(Settings settings) {
        return Probe.run(new MongoSettings(settings));
    }

    @Override
    public void checkRange(String range) {
        IdRange.parse(range);
    }

    @Override
    public String connectionSetting() {
        return MongoSettings.URI;
    }

    @Override
    public SourceException classify(RuntimeException error) {
        return Errors.classify(error);
    }
}
