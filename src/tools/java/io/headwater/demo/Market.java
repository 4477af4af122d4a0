package io.headwater.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.mongodb.client.MongoDatabase;
import io.headwater.rig.ConnectorFile;
import io.headwater.rig.Message;
import io.headwater.rig.MongoDeployment;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A made-up stock market in MongoDB. Its prices are a log of changes, and its open orders are a table. */
final class Market implements Scene {
    private static final int TICKS_FOR_AN_ORDER = 8;

    private Ticker ticker;
    private Orders orders;
    private long ticks;

    @Override
    public String id() {
        return "mongodb";
    }

    @Override
    public String title() {
        return "MongoDB";
    }

    @Override
    public Map<String, String> start() {
        MongoDeployment mongo = MongoDeployment.shared();
        MongoDatabase market = mongo.client().getDatabase("market");
        ticker = new Ticker(market.getCollection("ticks"));
        orders = new Orders(market.getCollection("orders"));
        return Map.of("mongodb.uri", mongo.uri());
    }

    @Override
    public String server() {
        return "Real: a MongoDB server. The market is simulated.";
    }

    /** Ticks are parts of documents, keyed by symbol: a topic of those must not be compacted. */
    @Override
    public List<ConnectorFile> pageConnectors(ConnectorFile example) {
        return List.of(
                example.with(Map.of("mongodb.include", "market.orders")),
                new ConnectorFile("ticker", example.config())
                        .with(Map.of(
                                "mongodb.include", "market.ticks",
                                "topic.prefix", "ticker",
                                "updates", "changes",
                                "key.fields", "_id.symbol",
                                "record.format", "json",
                                "value.converter", "org.apache.kafka.connect.converters.ByteArrayConverter",
                                "topic.creation.default.cleanup.policy", "delete")));
    }

    @Override
    public Duration pace() {
        return Duration.ofMillis(250);
    }

    @Override
    public void write(Ledger ledger) {
        ticker.tick(ledger);
        if (ticks++ % TICKS_FOR_AN_ORDER == 0) {
            orders.trade(ledger);
        }
    }

    @Override
    public String press(String button, JsonNode request, Ledger ledger) {
        if (!button.equals("restore")) {
            return Scene.super.press(button, request, ledger);
        }
        orders.restore(ledger);
        return "";
    }

    @Override
    public List<String> writesIn(Message message) {
        return isOrder(message) ? List.of(Orders.writeIn(message)) : Ticker.writesIn(message);
    }

    /** A delete from the change stream has its place in the oplog. */
    @Override
    public boolean isRepair(Message message) {
        return message.op().equals("d") && message.json().at("/source/ord").isNull();
    }

    @Override
    public String slot(Message message) {
        return isOrder(message) ? Scene.super.slot(message) : Ticker.slot(message);
    }

    private static boolean isOrder(Message message) {
        return message.topic().endsWith(".orders");
    }
}
