package io.headwater.mongodb.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.model.value.Special;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
import io.headwater.model.value.Visitor;
import java.util.Base64;
import java.util.HexFormat;
import org.bson.BsonDocument;
import org.bson.json.JsonWriterSettings;

/**
 * Writes BSON, in one walk of its bytes, to the very text that other connectors get from the Java driver. Their drivers
 * spell a double as {@link Double#toString} does, where later ones add a plus to the exponent. For one thread.
 */
public final class DriverJson implements Visitor {
    private static final HexFormat SUBTYPE = HexFormat.of().withUpperCase();

    private static final byte[] NULL = "null".getBytes(UTF_8);
    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] FALSE = "false".getBytes(UTF_8);

    private final JsonStyle style;
    private final boolean spaced;
    private final JsonWriterSettings settings;
    private final DriverTextBuffer out = new DriverTextBuffer();

    /** Whether what comes next follows a sibling. */
    private boolean needsComma;

    private boolean exact;

    /** Without {@code spaced}, no space follows a comma, as in Debezium's records. */
    public DriverJson(JsonStyle style, boolean spaced) {
        this.style = style;
        this.spaced = spaced;
        this.settings = style.settings(spaced);
    }

    public String write(Value value) {
        out.clear();
        needsComma = false;
        value.walk(this);
        return out.take();
    }

    /** The same, but a byte that is not UTF-8 becomes an escape of its own, so that no two ids share a key. */
    public String writeKey(Value value) {
        exact = true;
        try {
            return write(value);
        } finally {
            exact = false;
        }
    }

    @Override
    public boolean isExact() {
        return exact;
    }

    /** Whether this style gives exactly this text for some value. */
    public boolean couldWrite(String json) {
        try {
            return write(BsonSlice.of(BsonDocument.parse("{v: " + json + "}")).require("v"))
                    .equals(json);
        } catch (RuntimeException notJson) {
            return false;
        }
    }

    /** In UTC, with no zero at the end of a fraction. */
    static String iso(long millis) {
        String text = IsoTime.of(millis);
        int zeros = millis % 1000 == 0 ? 0 : millis % 100 == 0 ? 2 : millis % 10 == 0 ? 1 : 0;
        return zeros == 0 ? text : text.substring(0, text.length() - 1 - zeros) + "Z";
    }

    @Override
    public void beginObject() {
        next().add('{');
        needsComma = false;
    }

    @Override
    public boolean field(String name) {
        next().addQuoted(name);
        return endName();
    }

    @Override
    public boolean field(byte[] utf8, int offset, int length) {
        next().addQuoted(utf8, offset, length);
        return endName();
    }

    private boolean endName() {
        out.add(':', ' ');
        needsComma = false;
        return true;
    }

    @Override
    public void endObject() {
        out.add('}');
        needsComma = true;
    }

    @Override
    public void beginList() {
        next().add('[');
        needsComma = false;
    }

    @Override
    public void endList() {
        out.add(']');
        needsComma = true;
    }

    @Override
    public void nullValue() {
        next().add(NULL);
    }

    @Override
    public void bool(boolean value) {
        next().add(value ? TRUE : FALSE);
    }

    /** BSON reports only an int32 here. */
    @Override
    public void integer(long value) {
        if (style == JsonStyle.EXTENDED) {
            wrapped("$numberInt", Long.toString(value));
        } else {
            next().add(value);
        }
    }

    @Override
    public void int64(long value) {
        if (style == JsonStyle.STRICT || style == JsonStyle.EXTENDED) {
            wrapped("$numberLong", Long.toString(value));
        } else {
            next().add(value);
        }
    }

    @Override
    public void fraction(double value) {
        long cents = Math.round(value * 100);
        if (style.wraps(value)) {
            wrapped("$numberDouble", Double.toString(value));
        } else if (cents > 0 && cents < 1_000_000_000 && cents / 100.0 == value) {
            // Prices and whole numbers, spelt as the general way would.
            next().add(cents / 100);
            out.add('.', (char) ('0' + cents % 100 / 10));
            if (cents % 10 != 0) {
                out.add((char) ('0' + cents % 10));
            }
        } else {
            number(Double.toString(value));
        }
    }

    /** Takes any JSON in this style, and writes it as it is. */
    @Override
    public void number(String literal) {
        next().add(literal);
    }

    @Override
    public void text(String value) {
        next().addQuoted(value);
    }

    @Override
    public void text(byte[] utf8, int offset, int length) {
        next().addQuoted(utf8, offset, length);
    }

    @Override
    public void special(Special value) {
        if (value instanceof BsonSpecial.Rare rare) {
            rare(rare.value());
        } else if (value instanceof BsonSpecial.Binary binary) {
            binary(Base64.getEncoder().encodeToString(binary.data()), SUBTYPE.toHexDigits(binary.subtype()));
        } else if (value.typed() instanceof Long millis) {
            date(millis);
        } else if (style == JsonStyle.SIMPLIFIED) {
            text((String) value.typed());
        } else {
            wrapped(value.kind().equals(BsonSpecial.OBJECT_ID) ? "$oid" : "$numberDecimal", (String) value.typed());
        }
    }

    private void date(long millis) {
        if (style == JsonStyle.SIMPLIFIED) {
            text(iso(millis));
            return;
        }
        beginObject();
        field("$date");
        if (style == JsonStyle.STRICT) {
            next().add(millis);
        } else if (style == JsonStyle.RELAXED && IsoTime.isUsual(millis)) {
            text(iso(millis));
        } else {
            wrapped("$numberLong", Long.toString(millis));
        }
        endObject();
    }

    private void binary(String base64, String subtype) {
        if (style == JsonStyle.SIMPLIFIED) {
            text(base64);
            return;
        }
        Value object = style == JsonStyle.STRICT
                ? Tree.object("$binary", base64, "$type", subtype)
                : Tree.object("$binary", Tree.object("base64", base64, "subType", subtype));
        object.walk(this);
    }

    /** Every change event has a timestamp. The other types are left to the driver. */
    private void rare(BsonSlice value) {
        if (value.type == BsonSlice.TIMESTAMP) {
            beginObject();
            field("$timestamp");
            beginObject();
            field("t");
            next().add(value.number() >>> 32);
            field("i");
            next().add(value.number() & 0xFFFF_FFFFL);
            endObject();
            endObject();
        } else {
            String holder = new BsonDocument("", value.decode()).toJson(settings);
            number(holder.substring("{\"\": ".length(), holder.length() - 1));
        }
    }

    private void wrapped(String type, String text) {
        beginObject();
        field(type);
        text(text);
        endObject();
    }

    /** Where a value or a name can go next. */
    private DriverTextBuffer next() {
        if (needsComma) {
            out.add(',');
            if (spaced) {
                out.add(' ');
            }
        }
        needsComma = true;
        return out;
    }
}
