package io.headwater.demo;

import static com.mongodb.client.model.Filters.eq;

import com.mongodb.client.MongoCollection;
import io.headwater.rig.Message;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.bson.Document;

/** The market's open orders, by ticket number, with a backup from the start of the day. */
final class Orders {
    private static final int IN_BACKUP = 4;
    private static final int MOST_OPEN = 14;
    private static final int LAST_TICKET = 99;

    private final Random random = new Random(1);
    private final List<Document> backup =
            IntStream.rangeClosed(1, IN_BACKUP).mapToObj(this::order).toList();
    private final Deque<Integer> open = new ArrayDeque<>();
    private final MongoCollection<Document> orders;
    private int ticket = IN_BACKUP;

    Orders(MongoCollection<Document> orders) {
        this.orders = orders;
        loadBackup();
    }

    /** Places an order, and fills the oldest if there are too many. */
    synchronized void trade(Ledger ledger) {
        ticket = ticket == LAST_TICKET ? IN_BACKUP + 1 : ticket + 1;
        int placed = ticket;
        ledger.write(Write.logged(row(placed), "open " + placed), () -> orders.insertOne(order(placed)));
        open.add(placed);
        if (open.size() > MOST_OPEN) {
            int filled = open.remove();
            ledger.write(Write.logged(row(filled), "gone " + filled), () -> orders.deleteOne(eq(filled)));
        }
    }

    /** As {@code mongorestore --drop} does it. The change stream reports no delete for the orders that vanish. */
    synchronized void restore(Ledger ledger) {
        List<Write> writes = new ArrayList<>();
        open.stream()
                .filter(number -> number > IN_BACKUP)
                .forEach(number -> writes.add(Write.skippable(row(number), "gone " + number)));
        IntStream.rangeClosed(1, IN_BACKUP).forEach(number -> writes.add(Write.logged(row(number), "open " + number)));
        ledger.write(writes, () -> {
            orders.drop();
            loadBackup();
        });
    }

    static String writeIn(Message message) {
        boolean gone = message.op().equals("d");
        return (gone ? "gone " : "open ")
                + (gone ? message.before() : message.after()).path("_id").asInt();
    }

    private void loadBackup() {
        orders.insertMany(backup);
        open.clear();
        IntStream.rangeClosed(1, IN_BACKUP).forEach(open::add);
    }

    private Document order(int number) {
        return new Document("_id", number)
                .append("symbol", Ticker.SYMBOLS.get(random.nextInt(Ticker.SYMBOLS.size())))
                .append("shares", 10 * (1 + random.nextInt(20)));
    }

    private static String row(int number) {
        return "order " + number;
    }
}
