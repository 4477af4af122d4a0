package io.headwater.mongodb.value;

import java.util.Base64;
import org.bson.json.JsonMode;
import org.bson.json.JsonWriterSettings;

/** The ways in which other connectors have the Java driver spell BSON. */
public enum JsonStyle {
    /** The driver's legacy mode, in which a date is a number and only an int64 is wrapped. */
    STRICT,
    EXTENDED,
    RELAXED,
    /** Relaxed, with dates, ids, decimals, symbols and binary data as plain text. */
    SIMPLIFIED;

    /** The driver's settings for this style. Without {@code spaced}, no space follows a comma. */
    @SuppressWarnings("deprecation") // The other connectors use the legacy mode.
    JsonWriterSettings settings(boolean spaced) {
        JsonWriterSettings.Builder settings = JsonWriterSettings.builder()
                .outputMode(this == STRICT ? JsonMode.STRICT : this == EXTENDED ? JsonMode.EXTENDED : JsonMode.RELAXED)
                .indent(!spaced)
                .indentCharacters("")
                .newLineCharacters("");
        if (this == SIMPLIFIED) {
            settings.binaryConverter(
                            (value, out) -> out.writeString(Base64.getEncoder().encodeToString(value.getData())))
                    .dateTimeConverter((value, out) -> out.writeString(DriverJson.iso(value)))
                    .decimal128Converter((value, out) -> out.writeString(value.toString()))
                    .objectIdConverter((value, out) -> out.writeString(value.toHexString()))
                    .symbolConverter((value, out) -> out.writeString(value));
        }
        return settings.doubleConverter((value, out) -> {
                    if (wraps(value)) {
                        out.writeStartObject();
                        out.writeString("$numberDouble", Double.toString(value));
                        out.writeEndObject();
                    } else {
                        out.writeNumber(Double.toString(value));
                    }
                })
                .build();
    }

    boolean wraps(double value) {
        return this == EXTENDED || (this != STRICT && !Double.isFinite(value));
    }
}
