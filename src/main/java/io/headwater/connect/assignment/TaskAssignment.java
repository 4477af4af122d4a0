package io.headwater.connect.assignment;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Table;
import io.headwater.model.value.Json;
import io.headwater.record.config.RecordConfig;
import io.headwater.runtime.split.AssignedSplit;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One task's part of the work. It holds no position: those are read in the task, where they cannot be stale.
 *
 * @param knownSplitIds the ids of all dynamic splits, for the one task that stores them
 * @param beganMillis see {@link KnownSplits#beganMillis}. It is passed on only where splits come and go
 */
public record TaskAssignment(
        int index,
        int count,
        List<AssignedSplit> splits,
        @Nullable List<String> knownSplitIds,
        long beganMillis) {
    private static final String INDEX = HeadwaterConfig.TASK_INDEX;

    private static final String SPLITS = "task.splits";
    private static final String KNOWN_SPLITS = "task.roster";
    private static final String BEGAN = "task.began";
    private static final long NOT_PASSED_ON = -1;

    /** There is always a task, so that a connector with nothing to read can say so. */
    static List<TaskAssignment> assign(KnownSplits known, int maxTasks, RecordConfig records) {
        // A task goes on to its splits' successors by itself, so a division restarts tasks only if it can spread work.
        List<AssignedSplit> splits = maxTasks > 1 && !sharesSchemas(records) ? known.leaves() : known.roots();
        Collection<List<AssignedSplit>> groups = splits.stream()
                .collect(Collectors.groupingBy(split -> group(split, records), TreeMap::new, Collectors.toList()))
                .values();
        int count = Math.max(1, Math.min(maxTasks, groups.size()));
        long began = known.knownSplitIds() == null ? NOT_PASSED_ON : known.beganMillis();
        List<TaskAssignment> assignments = IntStream.range(0, count)
                .mapToObj(index -> new TaskAssignment(
                        index, count, new ArrayList<>(), index == 0 ? known.knownSplitIds() : null, began))
                .toList();
        int next = 0;
        for (List<AssignedSplit> group : groups) {
            assignments.get(next++ % count).splits.addAll(group);
        }
        return assignments;
    }

    /** Tasks cannot agree on a schema, so all splits whose rows could grow the same schema go to one task. */
    private static String group(AssignedSplit split, RecordConfig records) {
        Table table = split.table();
        if (table == null) {
            return records.typed() && records.mergesTables() ? "" : split.id();
        }
        return sharesSchemas(records) ? records.topicTemplate().topic(records.topicPrefix(), table) : split.id();
    }

    private static boolean sharesSchemas(RecordConfig records) {
        return records.schemasGrow() || (records.typed() && records.mergesTables());
    }

    public static TaskAssignment of(Map<String, String> config) {
        try {
            return new TaskAssignment(
                    Integer.parseInt(requireNonNull(config.get(INDEX))),
                    Integer.parseInt(requireNonNull(config.get(HeadwaterConfig.TASK_COUNT))),
                    Json.MAPPER.readValue(config.get(SPLITS), new TypeReference<List<AssignedSplit>>() {}),
                    Json.MAPPER.readValue(
                            config.getOrDefault(KNOWN_SPLITS, "null"), new TypeReference<List<String>>() {}),
                    config.containsKey(BEGAN) ? Long.parseLong(config.get(BEGAN)) : System.currentTimeMillis());
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Every setting keeps its key, since only then does the worker store a secret as its placeholder. */
    Map<String, String> addTo(Map<String, String> connectorConfig) {
        Map<String, String> config = new HashMap<>(connectorConfig);
        config.put(INDEX, Integer.toString(index));
        config.put(HeadwaterConfig.TASK_COUNT, Integer.toString(count));
        config.put(SPLITS, json(splits));
        if (knownSplitIds != null) {
            config.put(KNOWN_SPLITS, json(knownSplitIds));
        }
        if (beganMillis != NOT_PASSED_ON) {
            config.put(BEGAN, Long.toString(beganMillis));
        }
        return config;
    }

    /** A name from the database must not be taken for a config provider's placeholder. */
    private static String json(List<?> names) {
        return Json.write(names).replace("$", "\\u0024");
    }
}
