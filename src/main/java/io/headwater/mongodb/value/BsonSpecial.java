package io.headwater.mongodb.value;

import static io.headwater.model.value.Tree.object;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.model.value.ByteWords;
import io.headwater.model.value.ExactText;
import io.headwater.model.value.Special;
import io.headwater.model.value.Value;
import io.headwater.model.value.Visitor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.UUID;
import org.bson.BsonDocument;
import org.bson.BsonRegularExpression;
import org.bson.json.JsonMode;
import org.bson.json.JsonWriterSettings;
import org.bson.types.Decimal128;

/** The BSON types that JSON lacks. Their JSON spelling is relaxed Extended JSON. */
sealed interface BsonSpecial extends Special {
    HexFormat HEX = HexFormat.of();
    NativeType OBJECT_ID = new NativeType("objectid", Form.TEXT);
    NativeType DATE = new NativeType("timestamp", Form.TIMESTAMP);
    NativeType DECIMAL = new NativeType("decimal", Form.DECIMAL_TEXT);

    /** For {@code exact}, see {@link Visitor#isExact}. */
    static Special of(BsonSlice value, boolean exact) {
        return switch (value.type) {
            case BsonSlice.OBJECT_ID ->
                new Scalar<>(
                        OBJECT_ID,
                        objectId(value, value.at),
                        (out, hex) -> object("$oid", hex).walk(out));
            case BsonSlice.DATE -> new Scalar<>(DATE, value.number(), BsonSpecial::walkDate);
            case BsonSlice.DECIMAL ->
                new Scalar<>(
                        DECIMAL,
                        decimal(value).toString(),
                        (out, text) -> object("$numberDecimal", text).walk(out));
            case BsonSlice.BINARY -> new Binary(value);
            default -> new Rare(value, exact);
        };
    }

    private static String objectId(BsonSlice value, int at) {
        return HEX.formatHex(value.bytes, at, at + 12);
    }

    private static Decimal128 decimal(BsonSlice value) {
        return Decimal128.fromIEEE754BIDEncoding(BsonSlice.int64(value.bytes, value.at + 8), value.number());
    }

    private static void walkDate(Visitor visitor, long millis) {
        Object spelling = IsoTime.isUsual(millis) ? IsoTime.of(millis) : object("$numberLong", Long.toString(millis));
        object("$date", spelling).walk(visitor);
    }

    /** Each subtype is a kind of its own, so that the subtype is not lost. */
    record Binary(BsonSlice value) implements BsonSpecial {
        private static final NativeType BYTES = new NativeType("bytes", Form.BYTES);
        private static final NativeType UUID_TEXT = new NativeType("uuid", Form.TEXT);

        @Override
        public NativeType kind() {
            if (isUuid()) {
                return UUID_TEXT;
            }
            return subtype() == 0 ? BYTES : new NativeType("binary" + HEX.toHexDigits(subtype()), Form.BYTES);
        }

        @Override
        public Object typed() {
            if (isUuid()) {
                ByteBuffer halves = ByteBuffer.wrap(data());
                return new UUID(halves.getLong(), halves.getLong()).toString();
            }
            return data();
        }

        @Override
        public void walkJson(Visitor visitor) {
            String base64 = Base64.getEncoder().encodeToString(data());
            // One digit spells the same subtype, and tells the value from the well-formed one with the same data.
            String subtype = subtype() == 2 && !repeatsLength() ? "2" : HEX.toHexDigits(subtype());
            object("$binary", object("base64", base64, "subType", subtype)).walk(visitor);
        }

        byte subtype() {
            return value.bytes[value.at + 4];
        }

        private boolean isUuid() {
            return subtype() == 4 && value.size() == 5 + 16;
        }

        /** The old subtype 2 should have its length again in front of the data, but the server does not insist. */
        private boolean repeatsLength() {
            return subtype() == 2
                    && value.size() >= 9
                    && BsonSlice.int32(value.bytes, value.at + 5) == value.size() - 9;
        }

        byte[] data() {
            int header = repeatsLength() ? 9 : 5;
            return Arrays.copyOfRange(value.bytes, value.at + header, value.at + value.size());
        }
    }

    /** A type with no natural typed form: its field holds the canonical Extended JSON. */
    record Rare(BsonSlice value, boolean exact) implements BsonSpecial {
        private static final JsonWriterSettings CANONICAL =
                JsonWriterSettings.builder().outputMode(JsonMode.EXTENDED).build();

        @Override
        public NativeType kind() {
            return new NativeType(
                    switch (value.type) {
                        case BsonSlice.REGEX -> "regex";
                        case BsonSlice.TIMESTAMP -> "bsontimestamp";
                        case BsonSlice.CODE, BsonSlice.CODE_WITH_SCOPE -> "code";
                        case BsonSlice.SYMBOL -> "symbol";
                        case BsonSlice.DB_POINTER -> "dbpointer";
                        case BsonSlice.MIN_KEY -> "minkey";
                        case BsonSlice.MAX_KEY -> "maxkey";
                        default -> "undefined";
                    },
                    Form.TEXT);
        }

        @Override
        public Object typed() {
            String holder = new BsonDocument("", value.decode()).toJson(CANONICAL);
            return holder.substring("{\"\": ".length(), holder.length() - 1);
        }

        @Override
        public void walkJson(Visitor visitor) {
            int at = value.at;
            Value spelling = switch (value.type) {
                case BsonSlice.REGEX -> regex();
                case BsonSlice.TIMESTAMP ->
                    object("$timestamp", object("t", value.number() >>> 32, "i", value.number() & 0xFFFF_FFFFL));
                case BsonSlice.CODE -> object("$code", text(at));
                case BsonSlice.CODE_WITH_SCOPE ->
                    object("$code", text(at + 4), "$scope", scope(at + 8 + BsonSlice.int32(value.bytes, at + 4)));
                case BsonSlice.SYMBOL -> object("$symbol", text(at));
                case BsonSlice.DB_POINTER ->
                    object(
                            "$dbPointer",
                            object("$ref", text(at), "$id", object("$oid", objectId(value, at + value.size() - 12))));
                case BsonSlice.MIN_KEY -> object("$minKey", 1L);
                case BsonSlice.MAX_KEY -> object("$maxKey", 1L);
                default -> object("$undefined", true);
            };
            spelling.walk(visitor);
        }

        private String text(int at) {
            return exact ? value.exactTextAt(at) : value.textAt(at);
        }

        private Value scope(int at) {
            BsonSlice scope = new BsonSlice(value.bytes, BsonSlice.DOCUMENT, at);
            return visitor -> {
                if (exact) {
                    BsonWalker.exactScope(scope, visitor);
                } else {
                    BsonWalker.value(value.bytes, BsonSlice.DOCUMENT, at, visitor, false);
                }
            };
        }

        /** Extended JSON sorts the options, but to the server their order tells two ids apart. */
        private Value regex() {
            String pattern = terminated(value.at);
            String options = terminated(ByteWords.firstZero(value.bytes, value.at) + 1);
            String shown = exact ? options : new BsonRegularExpression("", options).getOptions();
            return object("$regularExpression", object("pattern", pattern, "options", shown));
        }

        private String terminated(int at) {
            int length = ByteWords.firstZero(value.bytes, at) - at;
            String readable = new String(value.bytes, at, length, UTF_8);
            return exact ? ExactText.of(readable, value.bytes, at, length) : readable;
        }
    }
}
