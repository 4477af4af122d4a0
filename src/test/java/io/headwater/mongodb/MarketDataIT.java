package io.headwater.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import io.headwater.rig.Connector;
import io.headwater.rig.ConnectorFile;
import io.headwater.rig.Json;
import io.headwater.rig.Message;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.bson.BsonDateTime;
import org.bson.Document;
import org.bson.types.Decimal128;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Real one-minute price bars of four stocks, from louiswilliams/mongodb-kafka-changestreams (MIT). */
@Tag("slow")
class MarketDataIT {
    private static final Path DATA = Path.of("../shared/data/marketdata");

    /** Prices are text, so that a digit gained or lost shows. */
    private record Bar(String symbol, long time, String open, String high, String low, String close, long volume) {
        static Bar of(String symbol, long time, JsonNode fields) {
            return new Bar(
                    symbol,
                    time,
                    fields.path("open").asText(),
                    fields.path("high").asText(),
                    fields.path("low").asText(),
                    fields.path("close").asText(),
                    fields.path("volume").asLong());
        }

        Document document() {
            return new Document("symbol", symbol)
                    .append("time", new BsonDateTime(time))
                    .append("open", Decimal128.parse(open))
                    .append("high", Decimal128.parse(high))
                    .append("low", Decimal128.parse(low))
                    .append("close", Decimal128.parse(close))
                    .append("volume", volume);
        }
    }

    @Test
    void everyBarComesOutOnceAndExactlyAsItWentIn() throws IOException {
        assumeTrue(Files.isDirectory(DATA), "The price bars are no part of the project, and " + DATA + " is absent");
        List<Bar> bars = read();
        List<Document> documents = bars.stream().map(Bar::document).toList();
        int half = bars.size() / 2;
        MongoDeployment mongo = MongoDeployment.shared();
        String name = Stack.name("market");
        MongoDatabase database = mongo.client().getDatabase(name);
        MongoCollection<Document> collection = database.getCollection("bars");
        collection.insertMany(documents.subList(0, half));
        ConnectorFile file = ConnectorFile.read(Path.of("config/mongodb.json"))
                .on(Stack.broker())
                .with(Map.of("mongodb.uri", mongo.uri(), "mongodb.include", name + ".bars"));

        try (Connector connector = Stack.exactlyOnce().create(name, file.config());
                TopicReader topic = Stack.broker().read("mongo." + name + ".bars")) {
            connector.await("the first half", () -> topic.messages().size() >= half);
            collection.insertMany(documents.subList(half, documents.size()));
            connector.await("the second half", () -> topic.messages().size() >= bars.size());

            List<Bar> out = topic.messages().stream()
                    .map(Message::after)
                    .map(row ->
                            Bar.of(row.path("symbol").asText(), row.path("time").asLong(), row))
                    .toList();
            System.out.printf("Price bars: %d went in, %d came out%n", bars.size(), out.size());
            assertThat(out.size()).isEqualTo(bars.size());
            assertThat(new HashSet<>(out)).isEqualTo(new HashSet<>(bars));
        } finally {
            database.drop();
        }
    }

    private static List<Bar> read() throws IOException {
        List<Bar> bars = new ArrayList<>();
        for (String stock : List.of("fb", "goog", "mdb", "msft")) {
            JsonNode file = Json.parse(Files.readString(DATA.resolve(stock + ".json")));
            String symbol = file.at("/Meta Data/Symbol").asText();
            ZoneId zone = ZoneId.of(file.at("/Meta Data/Time Zone").asText());
            file.path("Time Series (1min)").forEachEntry((time, fields) -> {
                long millis = LocalDateTime.parse(time.replace(' ', 'T'))
                        .atZone(zone)
                        .toInstant()
                        .toEpochMilli();
                bars.add(Bar.of(symbol, millis, fields));
            });
        }
        assertThat(bars).isNotEmpty();
        return bars;
    }
}
