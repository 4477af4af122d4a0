package io.headwater.config.tls;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** One value in DER, the encoding of keys. Java has no public reader for it. Damaged input throws a runtime exception. */
@SuppressWarnings("ArrayRecordComponent") // Values are never compared.
record Der(int tag, byte[] content) {
    static final int INTEGER = 0x02;
    static final int OCTET_STRING = 0x04;
    static final int SEQUENCE = 0x30;

    static Der parse(byte[] encoded) {
        return read(ByteBuffer.wrap(encoded));
    }

    static Der sequence(Der... parts) {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        for (Der part : parts) {
            content.writeBytes(part.encoded());
        }
        return new Der(SEQUENCE, content.toByteArray());
    }

    List<Der> parts() {
        List<Der> parts = new ArrayList<>();
        for (ByteBuffer rest = ByteBuffer.wrap(content); rest.hasRemaining(); ) {
            parts.add(read(rest));
        }
        return parts;
    }

    Der part(int index) {
        return parts().get(index);
    }

    int number() {
        return new BigInteger(content).intValueExact();
    }

    String hex() {
        return HexFormat.of().formatHex(content);
    }

    byte[] encoded() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(tag);
        int length = content.length;
        if (length > 0xFF) {
            out.write(0x82);
            out.write(length >> 8);
        } else if (length > 0x7F) {
            out.write(0x81);
        }
        out.write(length);
        out.writeBytes(content);
        return out.toByteArray();
    }

    /** No key is longer than two bytes can say. */
    private static Der read(ByteBuffer in) {
        int tag = Byte.toUnsignedInt(in.get());
        int length = Byte.toUnsignedInt(in.get());
        if (length > 0x7F) {
            length = length == 0x81 ? Byte.toUnsignedInt(in.get()) : Short.toUnsignedInt(in.getShort());
        }
        byte[] content = new byte[length];
        in.get(content);
        return new Der(tag, content);
    }
}
