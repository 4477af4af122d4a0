package io.headwater.spi.optional;

/** For a {@code DatabaseType} with settings whose names users choose, which no ConfigDef can list. */
public interface PrefixedSettings {

    boolean acceptsSetting(String setting);
}
