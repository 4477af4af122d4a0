package io.headwater.demo;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Updates.set;

import com.fasterxml.jackson.databind.JsonNode;
import com.mongodb.client.MongoCollection;
import io.headwater.rig.Message;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.bson.Document;

/** The market's prices: a document for each symbol and day, and one {@code $set} in it for each tick. */
final class Ticker {
    static final List<String> SYMBOLS = List.of("BROOK", "DELTA", "FJORD", "RAPID");
    private static final DateTimeFormatter PATH = DateTimeFormatter.ofPattern("'hours'.H.m.s.SSS");
    private static final long TICKS_KEPT = 200;

    private final double[] prices = {182.4, 74.1, 1031.5, 29.8};
    private final Random random = new Random(1);
    private final MongoCollection<Document> ticks;
    private LocalDate openDay;
    private int turn;

    Ticker(MongoCollection<Document> ticks) {
        this.ticks = ticks;
        open(LocalDate.now(ZoneOffset.UTC));
    }

    void tick(Ledger ledger) {
        ZonedDateTime now = ZonedDateTime.now(ZoneOffset.UTC);
        if (!now.toLocalDate().equals(openDay)) {
            open(now.toLocalDate());
        }
        int stock = turn++ % SYMBOLS.size();
        String symbol = SYMBOLS.get(stock);
        String path = PATH.format(now);
        prices[stock] = Math.round(prices[stock] * (1 + random.nextGaussian() / 500) * 100) / 100.0;
        ledger.write(
                Write.logged(symbol, symbol + " " + path),
                () -> ticks.updateOne(eq(key(symbol, openDay)), set(path, prices[stock])));
    }

    static List<String> writesIn(Message message) {
        String symbol =
                message.keyJson().valueStream().findFirst().orElseThrow().asText();
        List<String> names = new ArrayList<>();
        for (JsonNode change : message.json().at("/changes/set")) {
            String path =
                    change.path("path").valueStream().map(JsonNode::asText).collect(Collectors.joining("."));
            collectTicks(symbol + " " + path, change.path("value"), names);
        }
        return names;
    }

    static String slot(Message message) {
        return message.partition() + "/" + message.offset() % (TICKS_KEPT * SYMBOLS.size());
    }

    /** MongoDB reports the first tick of a second as that whole second, and likewise for a minute or an hour. */
    private static void collectTicks(String path, JsonNode value, List<String> names) {
        if (value.isNumber()) {
            names.add(path);
        }
        value.forEachEntry((name, part) -> collectTicks(path + "." + name, part, names));
    }

    private void open(LocalDate day) {
        ticks.insertMany(SYMBOLS.stream()
                .map(symbol -> new Document("_id", key(symbol, day)).append("hours", new Document()))
                .toList());
        openDay = day;
    }

    private static Document key(String symbol, LocalDate day) {
        return new Document("symbol", symbol).append("day", day.toString());
    }
}
