package io.headwater.mongodb.config;

import io.headwater.model.Table;
import io.headwater.mongodb.position.MongoSplitId;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The value of {@code mongodb.splits}. */
public record DividedCollection(Table table, int parts) {
    private static final Pattern ENTRY = Pattern.compile("([^.,*?]+)\\.([^,*?]+?)\\s*:\\s*(\\d{1,9})");

    /** Empty if nothing is divided, as with one part. */
    static Optional<DividedCollection> parse(String setting) {
        String text = setting.replaceAll("^[\\s,]+|[\\s,]+$", "");
        if (text.isEmpty()) {
            return Optional.empty();
        }
        Matcher entry = ENTRY.matcher(text);
        if (!entry.matches()) {
            throw new IllegalArgumentException("Name one collection in full, and a number, as in shop.orders:4."
                    + " To divide another, give it a connector of its own.");
        }
        int parts = Integer.parseInt(entry.group(3));
        if (parts < 1 || parts > MongoSplitId.MAX_PARTS) {
            throw new IllegalArgumentException("Give a number from 1 to " + MongoSplitId.MAX_PARTS + ".");
        }
        return Optional.of(new DividedCollection(new Table(entry.group(1), entry.group(2)), parts))
                .filter(divided -> parts > 1);
    }
}
