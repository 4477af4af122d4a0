package io.headwater.mongodb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Random;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;

/** A BSON value written byte by byte, since the driver cannot write all that the server accepts. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record RawBson(int type, byte[] bytes) {
    /** Latin-1, cut and overlong sequences, an encoded surrogate; and valid text that looks like what those become. */
    static final List<String> ODD_TEXTS = List.of(
            "caf\u00e8",
            "caf\u00e9",
            "caf\u00c3",
            "caf\u00c0\u0080",
            "caf\u00ed\u00b3\u00a9",
            "caf\u00ff\u00fe",
            utf8("caf\u00e9"),
            utf8("caf\ufffd"),
            utf8("caf\ud83d\udce9"),
            utf8("caf\ud83d\udce9") + "\u00e9",
            "caf\\uDCE9",
            "\"caf\\uDCE9\"",
            "caf?");

    /** Text here stands for bytes, one for each character. */
    static String utf8(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    static RawBson of(String json) {
        ByteBuffer holder =
                RawBsonDocument.parse("{'': " + json + "}").getByteBuffer().asNIO();
        byte[] bytes = new byte[holder.remaining() - 7];
        holder.get(6, bytes);
        return new RawBson(holder.get(4), bytes);
    }

    static RawBson string(String text) {
        return new RawBson(2, join(int32(text.length() + 1), terminated(text)));
    }

    static RawBson symbol(String text) {
        return new RawBson(14, string(text).bytes);
    }

    static RawBson code(String text) {
        return new RawBson(13, string(text).bytes);
    }

    static RawBson code(String text, RawBson scope) {
        byte[] both = join(string(text).bytes, scope.bytes);
        return new RawBson(15, join(int32(both.length + 4), both));
    }

    static RawBson pointer(String text) {
        return new RawBson(12, join(string(text).bytes, new byte[12]));
    }

    static RawBson regex(String pattern, String options) {
        return new RawBson(11, join(terminated(pattern), terminated(options)));
    }

    static RawBson binary(int subtype, String data) {
        return new RawBson(5, join(int32(data.length()), new byte[] {(byte) subtype}, data.getBytes(ISO_8859_1)));
    }

    /** Names and values in turn. A name may repeat. */
    static RawBson document(Object... fields) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        for (int i = 0; i < fields.length; i += 2) {
            RawBson value = (RawBson) fields[i + 1];
            body.writeBytes(join(new byte[] {(byte) value.type}, terminated((String) fields[i]), value.bytes));
        }
        return new RawBson(3, join(int32(body.size() + 5), body.toByteArray(), new byte[1]));
    }

    static RawBson array(RawBson item) {
        return new RawBson(4, document("0", item).bytes);
    }

    /** A value with short text of any bytes but zero, in any place that can hold text. */
    static RawBson random(Random random) {
        StringBuilder bytes = new StringBuilder();
        random.ints(1 + random.nextInt(4), 0x70, 0x100).forEach(bytes::appendCodePoint);
        String text = bytes.toString();
        return switch (random.nextInt(8)) {
            case 0 -> symbol(text);
            case 1 -> code(text);
            case 2 -> pointer(text);
            case 3 -> document(text, random(random));
            case 4 -> document("a", array(regex(text, "")), "a", random(random));
            case 5 -> code(text, document(text, random(random)));
            default -> string(text);
        };
    }

    BsonDocument asDocument() {
        return new RawBsonDocument(bytes);
    }

    private static byte[] terminated(String text) {
        return (text + "\0").getBytes(ISO_8859_1);
    }

    private static byte[] int32(int value) {
        return ByteBuffer.allocate(4)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(value)
                .array();
    }

    private static byte[] join(byte[]... parts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        List.of(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }
}
