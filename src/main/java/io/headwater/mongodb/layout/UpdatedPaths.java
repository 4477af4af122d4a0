package io.headwater.mongodb.layout;

import io.headwater.model.Delta;
import io.headwater.model.value.Value;
import java.util.List;
import java.util.stream.Collectors;

/** An update's paths as the server spells them, with dots. */
final class UpdatedPaths {
    private UpdatedPaths() {}

    static String dotted(List<Object> path) {
        return path.size() == 1
                ? path.get(0).toString()
                : path.stream().map(Object::toString).collect(Collectors.joining("."));
    }

    static Value updatedFields(Delta delta) {
        return out -> {
            out.beginObject();
            delta.set().forEach(assignment -> out.field(dotted(assignment.path()), assignment.value()));
            out.endObject();
        };
    }
}
