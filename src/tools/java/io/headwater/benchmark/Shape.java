package io.headwater.benchmark;

import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.bson.Document;
import org.bson.types.ObjectId;

/** The documents that are measured. Each is the same on every run, and carries its number for {@link Tally}. */
enum Shape {
    ORDINARY("1 KB", 30_000),
    SMALL("200 B", 15_000),
    WIDE("300 sparse fields", 8000),
    LARGE("100 KB", 300);

    private static final List<String> CITIES = List.of("Lisbon", "Osaka", "Nairobi", "Malmö", "Quito", "Perth");
    private static final List<String> STATES = List.of("placed", "paid", "packed", "shipped");

    final String label;
    final int backlog;

    Shape(String label, int backlog) {
        this.label = label;
        this.backlog = backlog;
    }

    String collection() {
        return name().toLowerCase(Locale.ROOT);
    }

    static ObjectId id(int number) {
        return new ObjectId("65f0a1b2c3d4e5f6%08x".formatted(number));
    }

    Document document(int number) {
        SplittableRandom random = new SplittableRandom(number);
        Document order = new Document("_id", id(number))
                .append("code", Tally.code(number))
                .append("placed", Date.from(Instant.ofEpochMilli(1_760_000_000_000L + number * 1237L)))
                .append("state", STATES.get(random.nextInt(STATES.size())))
                .append("total", money(random))
                .append("gift", random.nextBoolean());
        return switch (this) {
            case SMALL ->
                order.append("email", email(random))
                        .append("note", "Leave it with the neighbour at number 12, please.");
            case ORDINARY -> withLines(order, 5, random);
            case LARGE -> withLines(order, 770, random);
            case WIDE -> withSparseFields(order, random);
        };
    }

    private static Document withLines(Document order, int lines, SplittableRandom random) {
        Document address = new Document("street", random.nextInt(1, 400) + " Harbour Street")
                .append("city", CITIES.get(random.nextInt(CITIES.size())))
                .append("postcode", Integer.toString(random.nextInt(10_000, 99_999)));
        Document customer = new Document("number", random.nextLong(1L << 40))
                .append("name", "Customer " + random.nextInt(100_000))
                .append("email", email(random))
                .append("address", address);
        return order.append("customer", customer)
                .append("tags", List.of("web", "returning", "newsletter"))
                .append(
                        "lines",
                        IntStream.range(0, lines).mapToObj(i -> line(random)).toList());
    }

    private static Document line(SplittableRandom random) {
        return new Document("sku", "SKU-" + random.nextInt(100_000, 999_999))
                .append("title", "Stoneware mug, glazed, pattern " + random.nextInt(1000))
                .append("quantity", random.nextInt(1, 9))
                .append("price", money(random))
                .append("taxed", true);
    }

    /** About a fifth of 300 possible fields. */
    private static Document withSparseFields(Document order, SplittableRandom random) {
        for (int i = 0; i < 300; i++) {
            if (random.nextInt(5) == 0) {
                Object value = switch (i % 3) {
                    case 0 -> random.nextInt(100_000);
                    case 1 -> money(random);
                    default -> CITIES.get(random.nextInt(CITIES.size()));
                };
                order.append("detail" + (char) ('A' + i / 26) + (char) ('a' + i % 26), value);
            }
        }
        return order;
    }

    private static double money(SplittableRandom random) {
        return random.nextInt(100, 100_000) / 100.0;
    }

    private static String email(SplittableRandom random) {
        return "customer" + random.nextInt(100_000) + "@example.com";
    }
}
