package io.headwater.cosmos;

import com.azure.core.credential.TokenCredential;
import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import io.headwater.cosmos.client.CosmosConnection;
import io.headwater.cosmos.client.CosmosErrors;
import io.headwater.cosmos.config.CosmosConfig;
import io.headwater.cosmos.config.CosmosConnectionConfig;
import io.headwater.cosmos.layout.CosmosLayout;
import io.headwater.cosmos.position.CosmosPosition;
import io.headwater.cosmos.position.CosmosSplitId;
import io.headwater.cosmos.position.HashRange;
import io.headwater.cosmos.stream.CosmosEventReader;
import io.headwater.model.Dialect;
import io.headwater.model.SourceException;
import io.headwater.spi.Database;
import io.headwater.spi.DatabaseType;
import io.headwater.spi.Meters;
import io.headwater.spi.layout.LayoutName;
import io.headwater.spi.layout.PeerLayout;
import io.headwater.spi.optional.ConfigValidation;
import io.headwater.spi.optional.OffsetValidation;
import io.headwater.spi.optional.PeerLayouts;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.config.ConfigDef;

/** Cosmos DB's API for NoSQL, as the engine sees it. */
public final class CosmosType implements DatabaseType, ConfigValidation, OffsetValidation, PeerLayouts {
    private final Function<CosmosConnectionConfig, TokenCredential> entraId;

    public CosmosType() {
        this(CosmosConnection::entraId);
    }

    CosmosType(Function<CosmosConnectionConfig, TokenCredential> entraId) {
        this.entraId = entraId;
    }

    @Override
    public Dialect dialect() {
        return CosmosEventReader.DIALECT;
    }

    @Override
    public void define(ConfigDef settings) {
        CosmosConnectionConfig.define(settings);
        CosmosConfig.define(settings);
        CosmosLayout.define(settings);
    }

    @Override
    public Map<LayoutName, Function<HeadwaterConfig, PeerLayout>> layouts() {
        return Map.of(LayoutName.OFFICIAL, CosmosLayout::new);
    }

    @Override
    public List<ConfigProblem> check(HeadwaterConfig settings) {
        return new CosmosConfigCheck(settings).problems();
    }

    @Override
    public Database connect(HeadwaterConfig settings, Meters meters) {
        CosmosConfig config = new CosmosConfig(settings);
        return new CosmosDatabaseSource(account(settings, config.unitsPerSecondOfTask(), meters), config);
    }

    @Override
    public List<ConfigProblem> probe(HeadwaterConfig settings) {
        return new CosmosValidator(settings).problems(() -> account(settings, 0, Meters.NONE));
    }

    @Override
    public void checkOffset(String split, String position) {
        CosmosPosition parsed = CosmosPosition.parse(position);
        HashRange range = CosmosSplitId.parse(split).range();
        if (!parsed.isDropped() && !parsed.covers(range)) {
            throw new IllegalArgumentException("its ranges must make up the split's range, " + range + ", in order");
        }
    }

    @Override
    public void checkRange(String range) {
        CosmosPosition.parse(range);
    }

    @Override
    public String connectionSetting() {
        return CosmosConnectionConfig.ENDPOINT;
    }

    @Override
    public SourceException classify(RuntimeException error) {
        return CosmosErrors.classify(error);
    }

    private CosmosConnection account(HeadwaterConfig settings, double unitsPerSecond, Meters meters) {
        return new CosmosConnection(
                CosmosConnection.builder(new CosmosConnectionConfig(settings), entraId),
                new CosmosConfig(settings).database(),
                unitsPerSecond,
                meters);
    }
}
