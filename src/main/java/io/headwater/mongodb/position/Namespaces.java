package io.headwater.mongodb.position;

import static io.headwater.mongodb.position.Buckets.apply;

import io.headwater.config.Globs;
import io.headwater.model.Table;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.Document;
import org.jspecify.annotations.Nullable;

/**
 * Which collections are captured, as a test here and as a filter on the server. Unlike a {@code TableMatcher}, it tries
 * a glob on the qualified name alone, so that {@code shop.*} lets a stream watch only that database.
 */
public record Namespaces(Globs include, Globs exclude) {
    /**
     * The server's own collections, Queryable Encryption's, and the temporary ones that {@code $out} and similar
     * commands fill and then rename.
     */
    private static final Pattern INTERNAL = Pattern.compile(
            "^(?:admin|config|local)\\.|^[^.]*\\.(?:system\\.|enxcol_\\.|tmp\\.(?:agg_out|mr)\\.|tmp\\w{5}\\.(?:renameCollection|convertToCapped))");

    private static final Pattern WILDCARD = Pattern.compile("[*?\\\\]");

    /** The inverse of {@link #scope}. */
    public static Namespaces ofScope(String scope) {
        BsonDocument lists = BsonDocument.parse(scope);
        return new Namespaces(
                Globs.parse(lists.getString("include").getValue()),
                Globs.parse(lists.getString("exclude").getValue()));
    }

    public String scope() {
        return new BsonDocument("include", new BsonString(include.toString()))
                .append("exclude", new BsonString(exclude.toString()))
                .toJson();
    }

    public boolean captures(Table table) {
        String name = table.qualifiedName();
        return (include.isEmpty() || include.matches(name))
                && !exclude.matches(name)
                && !INTERNAL.matcher(name).find();
    }

    /** The one database that holds all that is included, if there is one. Watching less needs fewer privileges. */
    public @Nullable String onlyDatabase() {
        List<String> databases = include.items().stream()
                .map(glob -> glob.split("\\.", 2)[0])
                .distinct()
                .toList();
        return databases.size() == 1 && isLiteral(databases.get(0)) ? databases.get(0) : null;
    }

    public @Nullable String onlyCollection() {
        return include.items().size() == 1 && isLiteral(include.items().get(0))
                ? include.items().get(0).split("\\.", 2)[1]
                : null;
    }

    /** The one collection that is included, if it is named in full. */
    public @Nullable Table onlyTable() {
        String database = onlyDatabase();
        String collection = onlyCollection();
        return database == null || collection == null ? null : new Table(database, collection);
    }

    /**
     * {@link #captures} as an expression over {@code name}, for a stream that watches no more than it must. The server
     * works it out twice for each event, so what is true of all that the stream watches is left out.
     */
    public Object expression(Document name) {
        String database = onlyDatabase();
        Table only = onlyTable();
        if (only != null) {
            return captures(only);
        }
        List<Object> all = new ArrayList<>();
        List<String> everything = database == null ? List.of("*", "*.*") : List.of(database + ".*");
        if (!include.isEmpty() && Collections.disjoint(include.items(), everything)) {
            all.add(anyOf(include, name));
        }
        if (!exclude.isEmpty()) {
            all.add(apply("$not", anyOf(exclude, name)));
        }
        // No stream shows admin, config or local. Testing the first letters avoids the regex for most events.
        Document suspect = Document.parse("{$in: [{$substrCP: ['$ns.coll', 0, 3]}, ['sys', 'enx', 'tmp']]}");
        all.add(apply("$not", apply("$and", suspect, matches(name, INTERNAL.pattern()))));
        return new Document("$and", all);
    }

    private static Document anyOf(Globs globs, Document name) {
        List<String> literals =
                globs.items().stream().filter(Namespaces::isLiteral).toList();
        List<Document> any = new ArrayList<>();
        if (!literals.isEmpty()) {
            any.add(apply("$in", name, new Document("$literal", literals)));
        }
        globs.items().stream()
                .filter(glob -> !isLiteral(glob))
                .forEach(glob -> any.add(matches(name, Globs.regex(glob))));
        return new Document("$or", any);
    }

    private static Document matches(Document name, String regex) {
        return new Document("$regexMatch", new Document("input", name).append("regex", regex));
    }

    private static boolean isLiteral(String glob) {
        return !WILDCARD.matcher(glob).find();
    }
}
