package io.headwater.spi;

import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Dialect;
import io.headwater.model.SourceException;
import java.util.List;
import org.apache.kafka.common.config.ConfigDef;

/** One kind of database: its settings, and how to reach it. Stateless. */
public interface DatabaseType {
    Dialect dialect();

    /** Adds this database's own settings. */
    void define(ConfigDef settings);

    /** What is wrong with the settings taken together, found without connecting. Each one is valid by itself. */
    List<ConfigProblem> check(HeadwaterConfig settings);

    /** Whether a setting that {@link #define} lacks belongs to one of this database's open families of settings. */
    default boolean acceptsSetting(String setting) {
        return false;
    }

    /** Throws {@link IllegalArgumentException}, with the cause, if a user's offset has no split or position of ours. */
    default void checkOffset(String split, String position) {}

    /** Throws if a user's offset has a range that no copy of ours could have left. */
    default void checkRange(String range) {}

    /** Makes a client. This may connect, and is retried like any other call. */
    Database connect(HeadwaterConfig settings, Meters meters);

    /** Connects and reports what would stop the connector. The engine interrupts it after 40 s. */
    List<ConfigProblem> probe(HeadwaterConfig settings);

    /** The setting on which a {@link #probe} that throws or runs out of time is reported. */
    String connectionSetting();

    /** Says what a driver's error means. The result reaches logs and REST, so it holds no secret and no content. */
    SourceException classify(RuntimeException error);

    /** As {@link #classify}, for an error that may already be ours. */
    default SourceException toSourceException(RuntimeException error) {
        return error instanceof SourceException known ? known : classify(error);
    }
}
