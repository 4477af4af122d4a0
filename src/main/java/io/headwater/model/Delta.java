package io.headwater.model;

import io.headwater.model.value.Value;
import java.util.List;

/** The parts of a row that an update changed. A path's steps are field names (String) and list indexes (Integer). */
public record Delta(List<Assignment> set, List<List<Object>> removed, List<Truncation> truncated) {
    public record Assignment(List<Object> path, Value value) {}

    public record Truncation(List<Object> path, int size) {}
}
