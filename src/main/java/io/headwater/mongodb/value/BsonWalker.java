package io.headwater.mongodb.value;

import io.headwater.model.value.Visitor;
import java.util.regex.Pattern;

/** Reports BSON to a visitor, in one pass over its bytes. For {@code exact}, see {@link Visitor#isExact}. */
final class BsonWalker {
    private static final Pattern TYPE_NAME = Pattern.compile(
            "\\$(?:oid|date|binary|regularExpression|timestamp|code|dbPointer|minKey|maxKey|undefined)");

    private BsonWalker() {}

    static void value(byte[] bytes, byte type, int at, Visitor visitor, boolean exact) {
        switch (type) {
            case BsonSlice.STRING -> {
                if (exact) {
                    visitor.text(new BsonSlice(bytes, type, at).exactText());
                } else {
                    visitor.text(bytes, at + 4, BsonSlice.int32(bytes, at) - 1);
                }
            }
            case BsonSlice.INT32 -> visitor.integer(BsonSlice.int32(bytes, at));
            case BsonSlice.INT64 -> visitor.int64(BsonSlice.int64(bytes, at));
            case BsonSlice.DOUBLE -> visitor.fraction(Double.longBitsToDouble(BsonSlice.int64(bytes, at)));
            case BsonSlice.BOOLEAN -> visitor.bool(bytes[at] != 0);
            case BsonSlice.NULL -> visitor.nullValue();
            case BsonSlice.DOCUMENT -> document(bytes, at, visitor, exact);
            case BsonSlice.ARRAY -> array(bytes, at, visitor, exact);
            default -> visitor.special(BsonSpecial.of(new BsonSlice(bytes, type, at), exact));
        }
    }

    /**
     * A piece of code's scope is the one part of an id that can store a name such as {@code $oid}. Its dollar is escaped
     * as a broken byte is, so that the object is not taken for the type that it spells.
     */
    static void exactScope(BsonSlice value, Visitor visitor) {
        if (value.isDocument()) {
            visitor.beginObject();
            for (BsonFields field = value.fields(); field.next(); ) {
                String name = field.exactName();
                if (visitor.field(TYPE_NAME.matcher(name).matches() ? '\uDC24' + name.substring(1) : name)) {
                    exactScope(field.value(), visitor);
                }
            }
            visitor.endObject();
        } else if (value.type == BsonSlice.ARRAY) {
            visitor.beginList();
            for (BsonFields element = value.fields(); element.next(); ) {
                exactScope(element.value(), visitor);
            }
            visitor.endList();
        } else {
            value(value.bytes, value.type, value.at, visitor, true);
        }
    }

    private static void document(byte[] bytes, int at, Visitor visitor, boolean exact) {
        visitor.beginObject();
        for (BsonFields field = new BsonFields(bytes, at); field.next(); ) {
            if (field.walkName(visitor, exact)) {
                field.walkValue(visitor, exact);
            }
        }
        visitor.endObject();
    }

    private static void array(byte[] bytes, int at, Visitor visitor, boolean exact) {
        visitor.beginList();
        for (BsonFields element = new BsonFields(bytes, at); element.next(); ) {
            element.walkValue(visitor, exact);
        }
        visitor.endList();
    }
}
