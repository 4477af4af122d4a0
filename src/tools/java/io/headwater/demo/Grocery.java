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
                "ttl");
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

    synchronized void add(Ledger ledger, String name, String type, int stock) {
        if (name.isBlank() || type.isBlank() || Math.max(name.length(), type.length()) > LONGEST_TEXT) {
            throw new IllegalArgumentException(
                    "An item needs a name and a type, of up to " + LONGEST_TEXT + " characters.");
        }
        if (items.size() >= MOST_ITEMS) {
            throw new IllegalArgumentException("The shop holds " + MOST_ITEMS + " items. Remove one first.");
        }
        store(ledger, new Item("item-" + ++ids, name.strip(), type.strip(), shelved(stock), ++revision));
    }

    synchronized void restock(Ledger ledger, String id, int by) {
        Item item = find(id);
        store(ledger, new Item(id, item.name(), item.type(), shelved((long) item.stock() + by), ++revision));
    }

    /** The latest-version feed reports no deletes, so a removal is a write that lets the item expire. */
    synchronized void remove(Ledger ledger, String id) {
        Item item = find(id);
        JsonNode marked = Json.MAPPER.<ObjectNode>valueToTree(item).put("ttl", 5);
        ledger.overwrite(id, "removal of " + id, () -> inventory.upsert(marked));
        items.remove(id);
    }

    @Override
    public List<String> writesIn(Message message) {
        return List.of(
                message.op().equals("d")
                        ? "removal of " + message.before().path("id").asText()
                        : "revision " + message.after().path("revision").asLong());
    }

    private void store(Ledger ledger, Item item) {
        ledger.overwrite(item.id(), "revision " + item.revision(), () -> inventory.upsert(Json.print(item)));
        items.put(item.id(), item);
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
