package io.headwater.mongodb.config;

import java.util.HashSet;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/** Finds and rewrites the paths into a change event that a pipeline stage names. */
public final class EventPaths {
    private static final Pattern WHOLE_EVENT = Pattern.compile("^\\$\\$(?:ROOT|CURRENT)(?:\\.|$)");

    static final Set<String> LOGICAL = Set.of("$and", "$or", "$nor");

    private EventPaths() {}

    public static String root(String path) {
        return path.split("\\.", 2)[0];
    }

    /** The dotted paths that a {@code $match} looks at. */
    static Set<String> pathsInQuery(BsonDocument query) {
        Set<String> fields = new HashSet<>();
        query.forEach((name, test) -> {
            if (name.equals("$expr")) {
                fields.addAll(pathsInExpression(test));
            } else if (LOGICAL.contains(name) && test.isArray()) {
                test.asArray().stream()
                        .filter(BsonValue::isDocument)
                        .forEach(part -> fields.addAll(pathsInQuery(part.asDocument())));
            } else if (!name.startsWith("$")) {
                fields.add(name);
            } else if (!name.equals("$comment")) {
                throw new IllegalArgumentException(
                        name + " does not show which fields it reads. Name them, or use $expr.");
            }
        });
        return fields;
    }

    /** A query with each of its {@code $expr} rewritten. */
    static BsonDocument withExpressions(BsonDocument query, UnaryOperator<BsonValue> rewrite) {
        return rewritten(query, UnaryOperator.identity(), rewrite);
    }

    private static BsonDocument rewritten(
            BsonDocument query, UnaryOperator<String> paths, UnaryOperator<BsonValue> expressions) {
        BsonDocument rewritten = new BsonDocument();
        query.clone().forEach((name, test) -> {
            if (LOGICAL.contains(name) && test.isArray()) {
                rewritten.put(
                        name,
                        new BsonArray(test.asArray().stream()
                                .map(part ->
                                        part.isDocument() ? rewritten(part.asDocument(), paths, expressions) : part)
                                .toList()));
            } else {
                rewritten.put(paths.apply(name), name.equals("$expr") ? expressions.apply(test) : test);
            }
        });
        return rewritten;
    }

    static Set<String> pathsInExpression(BsonValue expression) {
        Set<String> fields = new HashSet<>();
        withPaths(expression, path -> {
            fields.add(path);
            return path;
        });
        return fields;
    }

    /** A stage's outputs and inputs under one top-level field, moved to another. */
    static BsonDocument moved(BsonDocument outputs, String from, String to) {
        UnaryOperator<String> move = mover(from, to);
        BsonDocument moved = new BsonDocument();
        outputs.forEach((path, expression) -> moved.put(move.apply(path), withPaths(expression, move)));
        return moved;
    }

    /** A query about one top-level field, made to ask the same of another. */
    static BsonDocument movedQuery(BsonDocument query, String from, String to) {
        UnaryOperator<String> move = mover(from, to);
        return rewritten(query, move, expression -> withPaths(expression, move));
    }

    private static UnaryOperator<String> mover(String from, String to) {
        return path -> root(path).equals(from) ? to + path.substring(from.length()) : path;
    }

    /** {@code {a: {b: 1}}} as {@code {"a.b": 1}}. */
    static BsonDocument flatten(BsonDocument outputs) {
        BsonDocument flat = new BsonDocument();
        outputs.forEach((name, value) -> {
            if (value.isDocument()
                    && !value.asDocument().isEmpty()
                    && !value.asDocument().getFirstKey().startsWith("$")) {
                flatten(value.asDocument()).forEach((inner, leaf) -> flat.put(name + "." + inner, leaf));
            } else {
                flat.put(name, value);
            }
        });
        return flat;
    }

    static boolean holdsText(BsonValue value) {
        return value.isString()
                || (value.isArray() && value.asArray().stream().anyMatch(EventPaths::holdsText))
                || (value.isDocument() && value.asDocument().values().stream().anyMatch(EventPaths::holdsText));
    }

    static boolean isFalse(BsonValue flag) {
        return flag.equals(BsonBoolean.FALSE)
                || (flag.isNumber() && flag.asNumber().doubleValue() == 0);
    }

    static boolean isTrue(BsonValue flag) {
        return (flag.isBoolean() || flag.isNumber()) && !isFalse(flag);
    }

    static BsonValue withPaths(BsonValue expression, UnaryOperator<String> rewrite) {
        if (expression.isString()) {
            String text = WHOLE_EVENT.matcher(expression.asString().getValue()).replaceFirst("\\$");
            boolean isPath = text.startsWith("$") && !text.startsWith("$$");
            if (text.equals("$")) {
                throw new IllegalArgumentException("A stage may not read the whole event. Name its fields.");
            }
            return isPath ? new BsonString("$" + rewrite.apply(text.substring(1))) : expression;
        }
        if (expression.isArray()) {
            return new BsonArray(expression.asArray().stream()
                    .map(item -> withPaths(item, rewrite))
                    .toList());
        }
        if (!expression.isDocument() || expression.asDocument().containsKey("$literal")) {
            return expression;
        }
        BsonValue getField = expression.asDocument().get("$getField");
        if (getField != null && !(getField.isDocument() && getField.asDocument().containsKey("input"))) {
            throw new IllegalArgumentException("Give $getField its input, such as \"$fullDocument\".");
        }
        BsonDocument rewritten = new BsonDocument();
        expression.asDocument().forEach((name, value) -> rewritten.put(name, withPaths(value, rewrite)));
        return rewritten;
    }
}
