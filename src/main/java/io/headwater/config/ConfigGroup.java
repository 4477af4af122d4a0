package io.headwater.config;

import java.util.function.BiConsumer;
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

    public Setting text(String key, @Nullable Object defaultValue, Importance importance, String displayName) {
        return new Setting(key, ConfigDef.Type.STRING, defaultValue, importance, displayName);
    }

    public Setting integer(String key, @Nullable Object defaultValue, Importance importance, String displayName) {
        return new Setting(key, ConfigDef.Type.INT, defaultValue, importance, displayName);
    }

    public Setting password(String key, @Nullable Object defaultValue, Importance importance, String displayName) {
        return new Setting(key, ConfigDef.Type.PASSWORD, defaultValue, importance, displayName);
    }

    /** A boolean that is false by default. */
    public Setting flag(String key, Importance importance, String displayName) {
        return flag(key, false, importance, displayName);
    }

    public Setting flag(String key, boolean defaultValue, Importance importance, String displayName) {
        return new Setting(key, ConfigDef.Type.BOOLEAN, defaultValue, importance, displayName)
                .valid(new ConfigDef.NonNullValidator());
    }

    /** A setting whose values are the constants of its default's enum. */
    public <E extends Enum<E>> Setting choice(String key, E defaultValue, Importance importance, String displayName) {
        return text(key, EnumValidator.spelling(defaultValue), importance, displayName)
                .valid(new EnumValidator<>(defaultValue.getDeclaringClass()));
    }

    /** A setting that is defined once it gets its {@link #doc}. */
    public final class Setting {
        private final BiConsumer<ConfigDef.@Nullable Validator, String> definer;
        private ConfigDef.@Nullable Validator validator;

        private Setting(
                String key, ConfigDef.Type type, @Nullable Object defaultValue, Importance importance, String title) {
            definer = (valid, doc) -> {
                ConfigDef.Recommender choices = valid instanceof ConfigDef.Recommender both ? both : null;
                boolean brief = choices != null || type == ConfigDef.Type.INT || type == ConfigDef.Type.BOOLEAN;
                Width width = brief ? Width.SHORT : Width.LONG;
                definition.define(
                        key, type, defaultValue, valid, importance, doc, name, ++order, width, title, choices);
            };
        }

        /** A validator that is also a recommender serves as both. */
        public Setting valid(ConfigDef.Validator validator) {
            this.validator = validator;
            return this;
        }

        public ConfigGroup doc(String documentation) {
            definer.accept(validator, documentation);
            return ConfigGroup.this;
        }
    }
}
