package io.headwater.mongodb.stream;

import io.headwater.model.Delta;
import io.headwater.model.value.ExactText;
import io.headwater.mongodb.client.MongoConnection;
import io.headwater.mongodb.client.ServerRelease;
import io.headwater.mongodb.config.EventPaths;
import io.headwater.mongodb.value.BsonFields;
import io.headwater.mongodb.value.BsonSlice;
import io.headwater.mongodb.value.DocumentKey;
import io.headwater.mongodb.value.SliceBuilder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads an event's {@code updateDescription}. */
final class UpdateDescription {
    private final BsonSlice description;
    private final DocumentPaths after;
    private final DocumentPaths before;

    /** The server spells out each path in which a dot or a number is part of a name. */
    private final Map<String, BsonSlice> spelledOut = new HashMap<>();

    UpdateDescription(BsonSlice description) {
        this(description, DocumentPaths.UNKNOWN, DocumentPaths.UNKNOWN);
    }

    /** For a server that spells no path out. */
    UpdateDescription(BsonSlice description, DocumentPaths after, DocumentPaths before) {
        this.description = description;
        this.after = after;
        this.before = before;
        each("disambiguatedPaths", field -> spelledOut.put(field.exactName(), field.value()));
    }

    /** Whether it takes the document to read the paths of this connector's updates. */
    static boolean needsDocuments(MongoConnection connection) {
        return connection.settings.readsChangedPaths() && !connection.isAtLeast(ServerRelease.V6_1);
    }

    boolean hasDottedPath() {
        List<String> paths = new ArrayList<>();
        each("updatedFields", field -> paths.add(field.exactName()));
        each("removedFields", item -> paths.add(item.value().exactText()));
        each("truncatedArrays", item -> paths.add(item.value().require("field").exactText()));
        return paths.stream().anyMatch(path -> path.contains("."));
    }

    Delta delta() {
        Delta delta = new Delta(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        each("updatedFields", field -> delta.set().add(new Delta.Assignment(path(field.exactName()), field.value())));
        each("removedFields", item -> delta.removed().add(path(item.value().exactText())));
        each(
                "truncatedArrays",
                item -> delta.truncated()
                        .add(new Delta.Truncation(
                                path(item.value().require("field").exactText()),
                                (int) item.value().require("newSize").number())));
        return delta;
    }

    /** The key that the document has after this update. */
    DocumentKey applyTo(DocumentKey key, Collection<String> shardKey) {
        BsonSlice[] document = {key.asDocument()};
        Set<String> roots = shardKey.stream().map(EventPaths::root).collect(Collectors.toSet());
        BiConsumer<List<Object>, @Nullable BsonSlice> set = (path, value) -> {
            if (roots.contains((String) path.get(0))) {
                document[0] = SliceBuilder.with(document[0], path, value);
            }
        };
        each("updatedFields", field -> set.accept(exactPath(field.exactName()), field.value()));
        each("removedFields", item -> set.accept(exactPath(item.value().exactText()), null));
        return DocumentKey.ofDocument(document[0], shardKey);
    }

    /** A path as a record shows it. */
    private List<Object> path(String dotted) {
        List<Object> path = exactPath(dotted);
        path.replaceAll(step -> step instanceof String name ? ExactText.readable(name) : step);
        return path;
    }

    /** The text and its steps are {@link ExactText}. */
    private List<Object> exactPath(String dotted) {
        BsonSlice steps = spelledOut.get(dotted);
        if (steps == null) {
            List<Object> found = after.toValue(dotted);
            found = found != null ? found : before.toValue(dotted);
            return found != null ? found : after.byDots(dotted);
        }
        List<Object> path = new ArrayList<>();
        for (BsonFields step = steps.fields(); step.next(); ) {
            path.add(
                    step.value().isText()
                            ? step.value().exactText()
                            : (Object) (int) step.value().number());
        }
        return path;
    }

    private void each(String part, Consumer<BsonFields> action) {
        BsonSlice container = description.get(part);
        if (container != null) {
            for (BsonFields field = container.fields(); field.next(); ) {
                action.accept(field);
            }
        }
    }
}
