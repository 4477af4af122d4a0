package io.headwater.spi.optional;

import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import java.util.List;

/** For a {@code DatabaseType} that checks a config before the connector runs. */
public interface ConfigValidation {

    /** What is wrong with the settings taken together, found without connecting. Each one is valid by itself. */
    List<ConfigProblem> check(HeadwaterConfig settings);

    /** Connects and reports what would stop the connector. The engine interrupts it after 40 s. */
    List<ConfigProblem> probe(HeadwaterConfig settings);

    /** The setting on which a {@link #probe} that throws or times out is reported. */
    String connectionSetting();

    /** Whether this is one of the settings whose names users choose, which no ConfigDef can list. */
    default boolean acceptsSetting(String setting) {
        return false;
    }
}
