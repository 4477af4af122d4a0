package io.headwater.mongodb.position;

import io.headwater.model.Table;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.spi.Position;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonTimestamp;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * A position in a deployment's change stream.
 *
 * @param data a resume token's {@code _data}, which sorts as the events do; or only its first 18 digits, the cluster
 *     time, which sort before every event of that time
 * @param typeBits the token's {@code _typeBits}, if it has any
 * @param filter the {@link StreamLabel} of the stream that gave the token, or empty
 * @param sent how far former streams got, until this one has passed them
 * @param divided see {@link MongoSplitId#divided}
 * @param lastEvent if {@code data} only marks a time: the {@link ResumeToken#withoutDocument token} of the last event
 *     before it in the same scope, which a restored server lacks
 */
public record MongoPosition(
        String data,
        @Nullable BsonValue typeBits,
        String filter,
        Map<MongoSplitId, String> sent,
        @Nullable String divided,
        @Nullable String lastEvent)
        implements Position {
    private static final Pattern DATA = Pattern.compile("82(?:[0-9A-F]{2}){8,}+");

    public static MongoPosition from(BsonTimestamp time) {
        return new MongoPosition("82%016X".formatted(time.getValue()), null, "", Map.of(), null, null);
    }

    public static MongoPosition parse(String text) {
        try {
            return of(BsonDocument.parse(text));
        } catch (RuntimeException e) {
            throw new IllegalArgumentException("its position must be a resume token, as in {\"_data\": \"82...\"}", e);
        }
    }

    static MongoPosition of(BsonDocument fields) {
        String data = fields.getString("_data").getValue().strip().toUpperCase(Locale.ROOT);
        if (!DATA.matcher(data).matches()) {
            throw new IllegalArgumentException("not a resume token");
        }
        Map<MongoSplitId, String> sent = new HashMap<>();
        fields.getDocument("sent", new BsonDocument())
                .forEach((id, token) ->
                        sent.put(MongoSplitId.ofFullName(id), token.asString().getValue()));
        return new MongoPosition(
                data,
                fields.get("_typeBits"),
                fields.getString("filter", new BsonString("")).getValue(),
                sent,
                fields.containsKey("divided") ? fields.getString("divided").getValue() : null,
                fields.containsKey("event") ? fields.getString("event").getValue() : null);
    }

    /** The same place, as a position of that split. */
    public MongoPosition in(MongoSplitId splitId) {
        return new MongoPosition(data, typeBits, filter, sent, splitId.divided(), lastEvent);
    }

    /**
     * Where {@code successor} resumes after the number of streams has changed: the earliest position that any of its
     * collections needs.
     *
     * @param unowned the position for collections whose former stream stored none, or null if any will do
     */
    public static MongoPosition inherited(
            MongoSplitId successor,
            Map<MongoSplitId, MongoPosition> former,
            Supplier<@Nullable MongoPosition> unowned) {
        Map<MongoSplitId, String> sent = new HashMap<>();
        former.forEach((splitId, position) -> {
            sent.merge(splitId, position.data, MongoPosition::later);
            position.sent.forEach((older, data) -> sent.merge(older, data, MongoPosition::later));
        });
        boolean wholeTables =
                successor.divided() == null && sent.keySet().stream().allMatch(id -> id.divided() == null);
        TreeSet<String> needed = wholeTables ? neededByName(successor, sent) : neededByAll(successor, sent);
        if (needed.remove("")) {
            MongoPosition start = unowned.get();
            needed.add(start != null ? start.data : Collections.max(sent.values()));
        }
        // From the time alone, since this stream may never show the event that the token names.
        return new MongoPosition(
                needed.first().substring(0, ResumeToken.TIME_DIGITS), null, "", sent, successor.divided(), null);
    }

    /** How far each of the successor's collections has been sent. Empty text stands for one that had no owner. */
    private static TreeSet<String> neededByName(MongoSplitId successor, Map<MongoSplitId, String> sent) {
        TreeSet<String> needed = new TreeSet<>();
        for (int hash = successor.index(); hash < MongoSplitId.HASH_CLASSES; hash += successor.count()) {
            String furthest = "";
            for (Map.Entry<MongoSplitId, String> owner : sent.entrySet()) {
                furthest = owner.getKey().ownsHash(hash) ? later(furthest, owner.getValue()) : furthest;
            }
            needed.add(furthest);
        }
        return needed;
    }

    /** The same where a collection is divided: all has been sent up to the slowest of the splits that ran together. */
    private static TreeSet<String> neededByAll(MongoSplitId successor, Map<MongoSplitId, String> sent) {
        String furthest = sent.getOrDefault(successor, "");
        for (MongoSplitId former : sent.keySet()) {
            furthest = later(
                    furthest,
                    Collections.min(former.siblings()
                            .map(sibling -> sent.getOrDefault(sibling, ""))
                            .toList()));
        }
        TreeSet<String> needed = new TreeSet<>(furthest.isEmpty() ? sent.values() : List.of());
        needed.add(furthest);
        return needed;
    }

    /** This position advanced to a token, unless it has already reached it. */
    public MongoPosition reaching(String token, @Nullable BsonValue bits, String ofFilter) {
        if (token.compareTo(data) <= 0) {
            return this;
        }
        Map<MongoSplitId, String> ahead = sent;
        if (!sent.isEmpty()) {
            ahead = new HashMap<>(sent);
            ahead.values().removeIf(former -> former.compareTo(token) <= 0);
        }
        return new MongoPosition(token, bits, ofFilter, ahead, divided, null);
    }

    /** The same for a token that only marks a time. */
    public MongoPosition reachingMark(String mark, String ofFilter) {
        if (mark.compareTo(data) <= 0) {
            return this;
        }
        String last = StreamLabel.haveSameScope(filter, ofFilter)
                ? ResumeToken.withoutDocument(data).orElse(lastEvent)
                : null;
        return new MongoPosition(mark, null, ofFilter, reaching(mark, null, ofFilter).sent, divided, last);
    }

    /** Whether a change of a document has yet to be sent, by this stream or a former one. */
    public boolean lacks(String token, Table table, Supplier<BsonSlice> id) {
        return token.compareTo(data) > 0
                && (sent.isEmpty()
                        || sent.entrySet().stream()
                                .noneMatch(former -> token.compareTo(former.getValue()) <= 0
                                        && former.getKey().bucketsOf(table).has(id.get())));
    }

    /** For how many of these buckets an event that concerns the whole table has yet to be sent. */
    public int bucketsLacking(String token, Table table, Buckets buckets) {
        BitSet lacking = new BitSet();
        lacking.set(buckets.from(), buckets.to(), token.compareTo(data) > 0);
        sent.forEach((former, reached) -> {
            Buckets done = token.compareTo(reached) <= 0 ? former.bucketsOf(table) : Buckets.NONE;
            lacking.clear(done.from(), done.to());
        });
        return lacking.cardinality();
    }

    public BsonTimestamp time() {
        return ResumeToken.time(data);
    }

    /** The furthest that this stream or a former one got. */
    public String newestToken() {
        return sent.values().stream().reduce(data, MongoPosition::later);
    }

    /** Whether a stream has read up to {@link #newestToken}, which is otherwise a start that a user chose. */
    public boolean wasReached() {
        return newestToken().length() > ResumeToken.TIME_DIGITS && (!filter.isEmpty() || !sent.isEmpty());
    }

    @Override
    public String text() {
        BsonDocument fields = new BsonDocument("_data", new BsonString(data));
        if (typeBits != null) {
            fields.put("_typeBits", typeBits);
        }
        if (!filter.isEmpty()) {
            fields.put("filter", new BsonString(filter));
        }
        if (!sent.isEmpty()) {
            BsonDocument former = new BsonDocument();
            sent.entrySet().stream()
                    .sorted(Comparator.comparing(entry -> entry.getKey().fullName()))
                    .forEach(entry -> former.put(entry.getKey().fullName(), new BsonString(entry.getValue())));
            fields.put("sent", former);
        }
        if (divided != null) {
            fields.put("divided", new BsonString(divided));
        }
        if (lastEvent != null) {
            fields.put("event", new BsonString(lastEvent));
        }
        return fields.toJson();
    }

    /** Another stream gives the same event with another filter. */
    @Override
    public boolean isSameAs(Position stored) {
        return data.equals(parse(stored.text()).data);
    }

    private static String later(String one, String other) {
        return one.compareTo(other) >= 0 ? one : other;
    }
}
