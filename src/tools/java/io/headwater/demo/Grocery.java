package io.headwater.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.cosmos.gateway.Container;
import io.headwater.cosmos.gateway.Gateway;
import io.headwater.rig.Json;
import io.headwater.rig.Message;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;

/** A shop's inventory in the stand-in for Cosmos DB, stored by {@code id}. Visitors of the page write to it too. */
final class Grocery implements Scene {
    private static final Map<String, List<String>> SHELVES = Map.of(
            "bakery", List.of("Baguette", "Rye bread"),
            "dairy", List.of("Butter", "Milk", "Yoghurt"),
            "fruit", List.of("Apples", "Lemons", "Pears"),
            "vegetables", List.of("Carrots", "Leeks"));
    private static final int MOST_ITEMS = 200;
    private static final int LONGEST_TEXT = 60;
    private static final int MOST_STOCK = 9999;

    /** The revision is unique to one write. */
    record Item(String id, String name, String type, int stock, long revision) {}

    private final Map<String, Item> items = new LinkedHashMap<>();
    private final Random random = new Random(1);
    private Container inventory;
    private long revision;
    private int ids;

    @Override
    public String id() {
        return "cosmos";
    }

    @Override
    public String title() {
        return "Cosmos DB";
    }

    @Override
    public synchronized Map<String, String> start() {
        Gateway gateway = Gateway.start();
        inventory = gateway.createDatabase("store")
                .createContainer("inventory", 2, "/id")
                .defaultTtl(-1);
        SHELVES.forEach((type, names) -> names.forEach(name -> {
            Item item = new Item("item-" + ++ids, name, type, 5 + random.nextInt(40), 0);
            items.put(item.id(), item);
            inventory.upsert(Json.print(item));
        }));
        return Map.of(
                "cosmos.endpoint",
                gateway.endpoint(),
                "cosmos.key",
                gateway.readOnlyKey(),
                "cosmos.delete.when",
                "ttl",
                "reconcile.interval",
                "5s");
    }

    @Override
    public String server() {
        return "Stand-in: Microsoft's real SDK, talking to a local imitation of the Cosmos DB gateway.";
    }

    @Override
    public Duration pace() {
        return Duration.ofMillis(1500);
    }

    /** Sells one of something, or restocks what has run low. */
    @Override
    public synchronized void write(Ledger ledger) {
        if (!items.isEmpty()) {
            Item item = List.copyOf(items.values()).get(random.nextInt(items.size()));
            restock(ledger, item.id(), item.stock() < 3 ? 24 : -1);
        }
    }

    @Override
    public synchronized String press(String button, JsonNode request, Ledger ledger) {
        String id = request.path("id").asText();
        switch (button) {
            case "add" ->
                id = add(
                        ledger,
                        text(request, "name"),
                        text(request, "type"),
                        request.path("stock").asInt());
            case "restock" -> restock(ledger, id, request.path("by").asInt());
            case "move" -> {
                Item item = find(id);
                store(ledger, new Item(id, item.name(), text(request, "type"), item.stock(), ++revision));
            }
            // The latest-version feed reports no deletes, but it does report a write that lets the item expire.
            case "expire" -> remove(ledger, id, item -> inventory.upsert(item.put("ttl", 5)));
            case "delete" -> remove(ledger, id, inventory::delete);
            default -> Scene.super.press(button, request, ledger);
        }
        return id;
    }

    @Override
    public List<String> writesIn(Message message) {
        String id = message.keyJson().path("id").asText();
        return List.of(
                message.op().equals("d")
                        ? "removal of " + id
                        : version(id, message.after().path("revision").asLong()));
    }

    /** A delete from the change feed has its place in that feed. */
    @Override
    public boolean isRepair(Message message) {
        return message.op().equals("d") && message.json().at("/source/lsn").isNull();
    }

    private String add(Ledger ledger, String name, String type, int stock) {
        if (items.size() >= MOST_ITEMS) {
            throw new IllegalArgumentException("The shop holds " + MOST_ITEMS + " items. Remove one first.");
        }
        String id = "item-" + ++ids;
        store(ledger, new Item(id, name, type, shelved(stock), ++revision));
        return id;
    }

    private void restock(Ledger ledger, String id, int by) {
        Item item = find(id);
        store(ledger, new Item(id, item.name(), item.type(), shelved((long) item.stock() + by), ++revision));
    }

    private void remove(Ledger ledger, String id, Consumer<ObjectNode> removal) {
        ObjectNode item = Json.MAPPER.valueToTree(find(id));
        ledger.write(Write.skippable(id, "removal of " + id), () -> removal.accept(item));
        items.remove(id);
    }

    private void store(Ledger ledger, Item item) {
        ledger.write(
                Write.skippable(item.id(), version(item.id(), item.revision())),
                () -> inventory.upsert(Json.print(item)));
        items.put(item.id(), item);
    }

    private static String version(String id, long revision) {
        return id + " at revision " + revision;
    }

    private static String text(JsonNode request, String field) {
        String text = request.path(field).asText().strip();
        if (text.isEmpty() || text.length() > LONGEST_TEXT) {
            throw new IllegalArgumentException(
                    "An item needs a " + field + " of up to " + LONGEST_TEXT + " characters.");
        }
        return text;
    }

    private Item find(String id) {
        if (!items.containsKey(id)) {
            throw new IllegalArgumentException("That item has been removed.");
        }
        return items.get(id);
    }

    private static int shelved(long stock) {
        return (int) Math.max(0, Math.min(MOST_STOCK, stock));
    }
}
