package io.headwater.mongodb.position;

import static io.headwater.mongodb.position.Buckets.apply;

import io.headwater.model.Table;
import io.headwater.mongodb.value.IndexHash;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.Document;
import org.jspecify.annotations.Nullable;

/**
 * One of a connector's change streams. It owns the collections whose names hash to its number, and under {@code
 * mongodb.splits} a part of the divided collection.
 *
 * @param divided the qualified name of that collection, or null. It is kept in positions and not in the id, so that the
 *     ids of former settings can be listed; it is empty where only the id is known
 */
public record MongoSplitId(int index, int count, @Nullable String divided) {
    public static final int MAX_STREAMS = 16;
    public static final int MAX_PARTS = 64;

    /** Every count up to {@link #MAX_STREAMS} divides this, so a hash's remainder by it settles all of the hash's owners. */
    static final int HASH_CLASSES = 720_720;

    private static final Pattern ID = Pattern.compile("(stream|part)-(\\d\\d?)-of-(\\d\\d?)");

    /** Those of one setting stand together, in their order. */
    private static final List<String> EVERY_ID = Stream.concat(
                    IntStream.rangeClosed(1, MAX_STREAMS).boxed().flatMap(count -> all(count, null)),
                    IntStream.rangeClosed(2, MAX_PARTS).boxed().flatMap(count -> all(count, "")))
            .map(MongoSplitId::id)
            .toList();

    public static Stream<MongoSplitId> all(int count, @Nullable String divided) {
        return IntStream.range(0, count).mapToObj(index -> new MongoSplitId(index, count, divided));
    }

    public static MongoSplitId parse(String id) {
        Matcher parts = ID.matcher(id);
        if (parts.matches()) {
            boolean isPart = parts.group(1).equals("part");
            int index = Integer.parseInt(parts.group(2)) - 1;
            int count = Integer.parseInt(parts.group(3));
            if (index >= 0 && index < count && count <= (isPart ? MAX_PARTS : MAX_STREAMS)) {
                return new MongoSplitId(index, count, isPart ? "" : null);
            }
        }
        throw new IllegalArgumentException("a MongoDB split is named like stream-1-of-1 or part-1-of-4");
    }

    static MongoSplitId ofFullName(String name) {
        String[] parts = name.split(" ", 2);
        return parse(parts[0]).dividing(parts.length > 1 ? parts[1] : null);
    }

    /** Fills in the collection, if this is a part and only its id was known. */
    public MongoSplitId dividing(@Nullable String collection) {
        return "".equals(divided) && collection != null ? new MongoSplitId(index, count, collection) : this;
    }

    public String id() {
        return (divided == null ? "stream-" : "part-") + (index + 1) + "-of-" + count;
    }

    String fullName() {
        return divided == null || divided.isEmpty() ? id() : id() + " " + divided;
    }

    /** The splits that run at the same time as this one, itself included. */
    public Stream<MongoSplitId> siblings() {
        return all(count, divided);
    }

    /** The ids of the splits that other settings give. */
    public List<String> predecessors() {
        List<String> ids = new ArrayList<>(EVERY_ID);
        int firstSibling = ids.indexOf(new MongoSplitId(0, count, divided).id());
        ids.subList(firstSibling, firstSibling + count).clear();
        return ids;
    }

    public boolean divides(Table table) {
        return divided != null && divided.equals(table.qualifiedName());
    }

    /** Whether it owns all or a part of a table. */
    public boolean owns(Table table) {
        return count == 1 || divides(table) || ownsHash(IndexHash.of(table.qualifiedName()));
    }

    public Buckets bucketsOf(Table table) {
        if (divides(table)) {
            return Buckets.part(index, count);
        }
        return owns(table) ? Buckets.ALL : Buckets.NONE;
    }

    boolean ownsHash(long hash) {
        return Math.abs(hash % count) == index;
    }

    /**
     * Whether it owns a change event, as an expression.
     *
     * @param name the qualified name of the event's collection
     * @param only the one collection that is watched, or null
     */
    public Object expression(Document name, @Nullable Table only) {
        Document remainder = apply("$mod", new Document("$toHashedIndexKey", name), count);
        Object ownsName = count == 1 ? true : apply("$eq", new Document("$abs", remainder), index);
        if (divided == null) {
            return ownsName;
        }
        // An event that names no document, such as a drop, concerns every part.
        String id = "$documentKey._id";
        Document ownsId = apply(
                "$or",
                apply("$eq", new Document("$type", id), "missing"),
                apply("$eq", Buckets.partExpression(id, count), index));
        return only != null && divides(only)
                ? ownsId
                : apply("$cond", apply("$eq", name, new Document("$literal", divided)), ownsId, ownsName);
    }
}
