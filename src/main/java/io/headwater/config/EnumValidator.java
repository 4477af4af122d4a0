package io.headwater.config;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** A setting whose values are an enum's constants, in any letter case: {@code ALL_VERSIONS} is {@code all-versions}. */
public record EnumValidator<E extends Enum<E>>(Class<E> type) implements ConfigDef.Validator, ConfigDef.Recommender {
    public static String spelling(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public E parse(String setting, @Nullable Object text) {
        String clean = String.valueOf(text).strip().toLowerCase(Locale.ROOT).replaceAll("[_ ]", "-");
        return Arrays.stream(type.getEnumConstants())
                .filter(constant -> spelling(constant).equals(clean))
                .findFirst()
                .orElseThrow(() -> new ConfigException(setting, text, "Use one of: " + this + "."));
    }

    @Override
    public void ensureValid(String setting, @Nullable Object value) {
        parse(setting, value);
    }

    @Override
    public List<Object> validValues(String setting, Map<String, Object> parsed) {
        return Arrays.stream(type.getEnumConstants())
                .<Object>map(EnumValidator::spelling)
                .toList();
    }

    @Override
    public boolean visible(String setting, Map<String, Object> parsed) {
        return true;
    }

    @Override
    public String toString() {
        return Arrays.stream(type.getEnumConstants())
                .map(EnumValidator::spelling)
                .collect(Collectors.joining(", "));
    }
}
