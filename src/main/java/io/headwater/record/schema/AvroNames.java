package io.headwater.record.schema;

import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Names that Avro accepts. */
public final class AvroNames {
    private static final Pattern UNSAFE =
            Pattern.compile("^[0-9]|[^A-Za-z0-9_]|_(?=u[0-9a-f]{4})|^_(?=rest\\z|empty\\z)");

    private AvroNames() {}

    /** One-to-one: a legal name stays, and any other character is spelt as in {@code first_u0020name}. */
    public static String field(String key) {
        return key.isEmpty() ? "_empty" : UNSAFE.matcher(key).replaceAll(unsafe -> escaped(unsafe.group()));
    }

    /** A topic's record names begin with this. It need not differ from another topic's. */
    public static String namespace(String topic) {
        return topic.replace('-', '_').replaceAll("(?<![^.])(?![A-Za-z_])", "_");
    }

    /** The simple name of the Struct at a path of field names: {@code lines.product} gives {@code LinesProductValue}. */
    static String struct(String path) {
        return Stream.of(path.split("\\."))
                .map(name -> Character.toUpperCase(name.charAt(0)) + name.substring(1))
                .collect(Collectors.joining("", "", "Value"));
    }

    private static String escaped(String text) {
        return text.chars()
                .mapToObj(c -> "_u" + HexFormat.of().toHexDigits((char) c))
                .collect(Collectors.joining());
    }
}
