package io.headwater.config;

import java.util.function.Consumer;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/**
 * Validates a text setting by parsing it. The parser throws {@link IllegalArgumentException} with the fix.
 *
 * @param form what the settings reference shows as the valid values
 */
public record ParsingValidator(String form, Consumer<String> parser) implements ConfigDef.Validator {
    public static final ParsingValidator DURATION =
            new ParsingValidator("a duration, such as 500ms, 30s, 5m or 2h", Times::duration);

    @Override
    public void ensureValid(String setting, @Nullable Object value) {
        try {
            if (value != null) {
                parser.accept(value.toString());
            }
        } catch (IllegalArgumentException e) {
            throw new ConfigException(setting, value, e.getMessage());
        }
    }

    @Override
    public String toString() {
        return form;
    }
}
