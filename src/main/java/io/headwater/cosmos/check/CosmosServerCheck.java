package io.headwater.cosmos.check;

import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosException;
import io.headwater.check.ServerCheck;
import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.HeadwaterConnector;
import io.headwater.cosmos.CosmosDbSourceConnector;
import io.headwater.cosmos.CosmosType;
import io.headwater.cosmos.client.CosmosConnection;
import io.headwater.cosmos.config.CosmosConnectionConfig;
import io.headwater.model.SourceException;
import io.headwater.spi.Meters;
import java.util.List;

/** Writes through the SDK, and reads with the connector's own client. */
public final class CosmosServerCheck implements ServerCheck {
    private static final String NEEDS_KEY = "Only a read-write account key may create a database. In a copy of the"
            + " config, set cosmos.auth=key and put such a key in cosmos.key.";

    @Override
    public HeadwaterConnector connector() {
        return new CosmosDbSourceConnector();
    }

    @Override
    public ScratchDatabase create(HeadwaterConfig settings, String name) {
        CosmosConnectionConfig config = new CosmosConnectionConfig(settings);
        if (config.auth() != CosmosConnectionConfig.Auth.KEY) {
            throw SourceException.fatal(NEEDS_KEY);
        }
        for (ConfigProblem problem : new CosmosType().check(settings)) {
            if (List.of(CosmosConnectionConfig.ENDPOINT, CosmosConnectionConfig.KEY)
                    .contains(problem.setting())) {
                throw SourceException.fatal(problem.withSetting());
            }
        }
        // The reader comes first, since it keeps the SDK from asking the Azure metadata address.
        CosmosConnection reader =
                new CosmosConnection(CosmosConnection.builder(config, CosmosConnection::entraId), name, 0, Meters.NONE);
        CosmosClient writer =
                CosmosConnection.builder(config, CosmosConnection::entraId).buildClient();
        try {
            writer.createDatabase(name);
        } catch (CosmosException e) {
            reader.close();
            writer.close();
            throw e.getStatusCode() == 401 ? SourceException.fatal(NEEDS_KEY) : e;
        }
        return new ScratchDatabase(new CosmosAssumptions(writer.getDatabase(name), reader).all(), () -> {
            try (reader;
                    writer) {
                writer.getDatabase(name).delete();
            }
        });
    }
}
