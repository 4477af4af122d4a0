package io.headwater.spi;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Dialect;
import io.headwater.model.SourceException;
import org.apache.kafka.common.config.ConfigDef;

/** One kind of database: its settings, and how to reach it. Stateless. */
public interface DatabaseType {
    Dialect dialect();

    /** Adds this database's own settings. */
    void define(ConfigDef settings);

    /** Makes a client. This may connect, and is retried like any other call. */
    Database connect(HeadwaterConfig settings, Meters meters);

    /** Classifies a driver's error. The result reaches logs and REST, so it holds no secret and no content. */
    SourceException classify(RuntimeException error);
}
