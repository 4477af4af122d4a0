package io.headwater.mongodb.value;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.headwater.model.value.ExactText;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.bson.BsonBinary;
import org.bson.BsonBoolean;
import org.bson.BsonDateTime;
import org.bson.BsonDecimal128;
import org.bson.BsonDouble;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonObjectId;
import org.bson.BsonTimestamp;
import org.bson.BsonValue;
import org.bson.types.Decimal128;
import org.bson.types.ObjectId;

/**
 * The inverse of {@link BsonKeyText}. The driver's parser would not do: it merges repeated names, sorts a regex's
 * options and rounds numbers. A key does not tell a number's type, so a number gets the narrowest that holds it.
 */
final class BsonKeyParser {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private BsonKeyParser() {}

    static BsonSlice parse(BsonKeyText key) {
        return switch (key.type()) {
            case "string" -> text(key.text());
            case "objectid" -> BsonSlice.ofValue(new BsonObjectId(new ObjectId(key.text())));
            case "uuid" -> BsonSlice.ofValue(new BsonBinary(UUID.fromString(key.text())));
            case "date" -> date(key.text());
            default -> json(key.text());
        };
    }

    static BsonSlice json(String text) {
        try (JsonParser parser = JSON.createParser(ExactText.unescapedInJson(text))) {
            parser.nextToken();
            return value(parser);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static BsonSlice value(JsonParser parser) throws IOException {
        return switch (parser.currentToken()) {
            case START_OBJECT -> object(parser);
            case START_ARRAY -> array(parser);
            case VALUE_STRING -> text(parser.getText());
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT ->
                BsonSlice.ofValue(
                        parser.isNaN() ? new BsonDouble(parser.getDoubleValue()) : number(parser.getDecimalValue()));
            case VALUE_TRUE, VALUE_FALSE -> BsonSlice.ofValue(BsonBoolean.valueOf(parser.getBooleanValue()));
            default -> slice(BsonSlice.NULL);
        };
    }

    private static BsonSlice array(JsonParser parser) throws IOException {
        List<BsonSlice> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            items.add(value(parser));
        }
        return SliceBuilder.array(items);
    }

    private static BsonSlice object(JsonParser parser) throws IOException {
        SliceBuilder fields = new SliceBuilder();
        String first = parser.nextFieldName();
        for (String name = first; name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            fields.add(name, value(parser));
        }
        BsonSlice object = fields.document();
        return first == null || !first.startsWith("$") ? object : special(first, object);
    }

    /** The value that an object of Extended JSON spells. Any other object, such as a DBRef, stands for itself. */
    private static BsonSlice special(String name, BsonSlice object) {
        BsonFields fields = object.fields();
        fields.next();
        BsonSlice part = fields.value();
        return switch (name) {
            case "$oid" -> BsonSlice.ofValue(new BsonObjectId(new ObjectId(part.text())));
            case "$date" ->
                part.isText()
                        ? date(part.text())
                        : BsonSlice.ofValue(new BsonDateTime(Long.parseLong(textOf(part, "$numberLong"))));
            case "$binary" -> binary(Base64.getDecoder().decode(textOf(part, "base64")), textOf(part, "subType"));
            case "$regularExpression" ->
                slice(BsonSlice.REGEX, terminated(textOf(part, "pattern")), terminated(textOf(part, "options")));
            case "$timestamp" ->
                BsonSlice.ofValue(new BsonTimestamp(
                        part.require("t").number() << 32 | part.require("i").number()));
            case "$code" ->
                fields.next() ? codeWithScope(part, fields.value()) : slice(BsonSlice.CODE, part.copy().bytes);
            case "$dbPointer" ->
                slice(
                        BsonSlice.DB_POINTER,
                        part.require("$ref").copy().bytes,
                        part.require("$id").copy().bytes);
            case "$minKey" -> slice(BsonSlice.MIN_KEY);
            case "$maxKey" -> slice(BsonSlice.MAX_KEY);
            case "$undefined" -> slice(BsonSlice.UNDEFINED);
            default -> object;
        };
    }

    private static BsonValue number(BigDecimal number) {
        double nearest = number.doubleValue();
        if (number.compareTo(BigDecimal.valueOf((int) nearest)) == 0) {
            return new BsonInt32((int) nearest);
        }
        if (Math.abs(nearest) <= 0x1p63 && number.compareTo(BigDecimal.valueOf(number.longValue())) == 0) {
            return new BsonInt64(number.longValue());
        }
        return Double.isFinite(nearest) && number.compareTo(new BigDecimal(nearest)) == 0
                ? new BsonDouble(nearest)
                : new BsonDecimal128(new Decimal128(number.stripTrailingZeros()));
    }

    private static BsonSlice date(String iso) {
        return BsonSlice.ofValue(new BsonDateTime(Instant.parse(iso).toEpochMilli()));
    }

    private static BsonSlice text(String exact) {
        byte[] bytes = terminated(exact);
        return slice(BsonSlice.STRING, int32(bytes.length), bytes);
    }

    /** The well-formed subtype 2 has its length again in front of the data. */
    private static BsonSlice binary(byte[] data, String subtype) {
        byte[] length = subtype.equals("02") ? int32(data.length) : new byte[0];
        byte[] type = {(byte) HexFormat.fromHexDigits(subtype)};
        return slice(BsonSlice.BINARY, int32(length.length + data.length), type, length, data);
    }

    private static BsonSlice codeWithScope(BsonSlice code, BsonSlice scope) {
        byte[] length = int32(Integer.BYTES + code.size() + scope.size());
        return slice(BsonSlice.CODE_WITH_SCOPE, length, code.copy().bytes, scope.copy().bytes);
    }

    private static String textOf(BsonSlice object, String name) {
        return object.require(name).exactText();
    }

    private static byte[] terminated(String exact) {
        return ExactText.bytes(exact + "\0");
    }

    private static byte[] int32(int value) {
        return ByteBuffer.allocate(Integer.BYTES)
                .order(LITTLE_ENDIAN)
                .putInt(value)
                .array();
    }

    private static BsonSlice slice(byte type, byte[]... parts) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        List.of(parts).forEach(bytes::writeBytes);
        return new BsonSlice(bytes.toByteArray(), type, 0);
    }
}
