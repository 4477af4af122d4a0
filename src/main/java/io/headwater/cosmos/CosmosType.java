package io.headwater.cosmos;

import com.azure.core.credential.TokenCredential;
import io.headwater.cosmos.client.Account;
import io.headwater.cosmos.client.Errors;
import io.headwater.cosmos.item.ItemReader;
import io.headwater.cosmos.position.Bookmark;
import io.headwater.cosmos.position.HashRange;
import io.headwater.engine.config.Problem;
import io.headwater.engine.config.Settings;
import io.headwater.engine.source.Database;
import io.headwater.engine.source.DatabaseType;
import io.headwater.engine.source.Dialect;
import io.headwater.engine.source.Meters;
import io.headwater.engine.source.SourceException;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.config.ConfigDef;

/** Cosmos DB's API for NoSQL, as the engine sees it. */
public final class CosmosType implements DatabaseType {
    private final Function<Connection, TokenCredential> entraId;

    public CosmosType() {
        this(Connection::entraId);
    }

    CosmosType(Function<Connection, TokenCredential> entraId) {
        this.entraId = entraId;
    }

    @Override
    public Dialect dialect() {
        return ItemReader.DIALECT;
    }

    @Override
    public void define(ConfigDef settings) {
        Connection.define(settings);
        Capture.define(settings);
    }

    @Override
    public List<Problem> check(Settings settings) {
        return new Checks(settings).problems();
    }

    @Override
    public Database connect(Settings settings, Meters meters) {
        Capture capture = new Capture(settings);
        return new CosmosDatabase(account(settings, capture.unitsPerSecondOfTask(), meters), capture);
    }

    @Override
    public List<Problem> probe(Settings settings) {
        return new Probe(settings).problems(() -> account(settings, 0, Meters.NONE));
    }

    @Override
    public void checkOffset(String split, String position) {
        Bookmark bookmark = Bookmark.parse(position);
        HashRange range = RangeId.parse(split).range();
        if (!bookmark.isDropped() && !bookmark.covers(range)) {
            throw new IllegalArgumentException("its ranges must make up the split's range, " + range + ", in order");
        }
    }

    @Override
    public void checkRange(String range) {
        Bookmark.parse(range);
    }

    @Override
    public String connectionSetting() {
        return Connection.ENDPOINT;
    }

    @Override
    public SourceException classify(RuntimeException error) {
        return Errors.classify(error);
    }

    private Account account(Settings settings, double unitsPerSecond, Meters meters) {
        return new Account(
                new Connection(settings).builder(entraId), new Capture(settings).database(), unitsPerSecond, meters);
    }
}
