package io.headwater.model.value;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Writes values as JSON, one after another, through one buffer. For one thread. */
public final class JsonText {
    private static final int KEPT_BUFFER = 1 << 20;

    private final boolean exactTypes;
    private JsonBuffer buffer;

    public JsonText() {
        this(false);
    }

    /** @param exactTypes whether an {@link Visitor#int64} is told from other integers, as in Extended JSON */
    public JsonText(boolean exactTypes) {
        this.exactTypes = exactTypes;
        buffer = new JsonBuffer(exactTypes);
    }

    /** For callers that have no instance to reuse. */
    public static String of(Value value) {
        return new JsonText().text(value);
    }

    public String text(Value value) {
        return new String(bytes(value), UTF_8);
    }

    public byte[] bytes(Value value) {
        byte[] bytes = buffer.write(value);
        if (bytes.length > KEPT_BUFFER) {
            buffer = new JsonBuffer(exactTypes);
        }
        return bytes;
    }
}
