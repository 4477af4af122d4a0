package io.headwater.config;

import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Width;
import org.jspecify.annotations.Nullable;

/** Defines settings in one group of a {@link ConfigDef}, in order, so that Connect UIs can lay them out. */
public final class ConfigGroup {
    private final ConfigDef definition;
    private final String name;
    private int order;

    public ConfigGroup(ConfigDef definition, String name) {
        this.definition = definition;
        this.name = name;
    }

    /** A validator that is also a recommender serves as both. */
    public ConfigGroup define(
            String key,
            ConfigDef.Type type,
            @Nullable Object defaultValue,
            ConfigDef.@Nullable Validator validator,
            Importance importance,
            String displayName,
            String documentation) {
        ConfigDef.Recommender recommender = validator instanceof ConfigDef.Recommender both ? both : null;
        Width width = recommender == null && type != ConfigDef.Type.INT && type != ConfigDef.Type.BOOLEAN
                ? Width.LONG
                : Width.SHORT;
        definition.define(
                key,
                type,
                defaultValue,
                validator,
                importance,
                documentation,
                name,
                ++order,
                width,
                displayName,
                recommender);
        return this;
    }
}
