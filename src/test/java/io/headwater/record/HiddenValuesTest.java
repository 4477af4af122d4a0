package io.headwater.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.Change;
import io.headwater.model.Delta;
import io.headwater.model.Operation;
import io.headwater.model.Table;
import io.headwater.model.value.Value;
import io.headwater.record.config.RecordConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Random rules on a table and on its former name, against random ways of nesting a value at a path. */
class HiddenValuesTest {
    private static final Table FORMER = new Table("shop", "former");
    private static final List<String> NAMES = List.of("a", "b", "c");

    private record Rule(String setting, String table, List<String> path) {
        boolean covers(List<String> other) {
            return String.join("", other).matches(String.join("", path).replace("**", ".*") + ".*");
        }
    }

    @Test
    void aHiddenValueAppearsInNoRecordAndAnyOtherIsSent() {
        int hiddenValues = 0;
        for (int seed = 0; seed < 400; seed++) {
            Random random = new Random(seed);
            List<Rule> rules = Stream.generate(() -> rule(random))
                    .limit(1 + random.nextInt(4))
                    .toList();
            Map<String, String> config = Recorder.settings(
                    "topic.prefix=p",
                    pick(random, List.of("record.format=json", "record.format=typed", "schema.frozen=true")),
                    pick(random, List.of("updates=changes", "updates=both", "updates=whole", "record.shape=row")));
            rules.forEach(rule -> config.merge(
                    rule.setting,
                    rule.table + ":" + String.join(".", rule.path) + (rule.setting.endsWith("mask") ? ":constant" : ""),
                    (some, more) -> some + "," + more));
            HeadwaterConfig settings = ConnectorConfigs.parse(new Documents(false), config);
            RecordFactory records = new RecordFactory(settings, settings.dialect(), topic -> null);
            records.claim(Recorder.TABLE);
            new RecordConfig(settings).filters().inherit(Recorder.TABLE, List.of(FORMER));
            for (int row = 0; row < 10; row++) {
                List<String> path = path(random, 3 + random.nextInt(3));
                boolean hidden = hides(rules, path);
                String sent = send(records, nested(random, path, hidden));

                assertThat(sent.contains("VALUE"))
                        .as("%s at %s: %s", config, path, sent)
                        .isEqualTo(!hidden);
                hiddenValues += hidden ? 1 : 0;
            }
        }
        assertThat(hiddenValues).as("of 4,000, with plenty of either kind").isBetween(500, 3500);
    }

    private static Rule rule(Random random) {
        String setting = pick(random, List.of("fields.exclude", "fields.mask", "fields.include"));
        List<String> path = new ArrayList<>(path(random, 1 + random.nextInt(2)));
        while (!setting.endsWith("include") && random.nextInt(3) == 0) {
            path.add(random.nextInt(path.size()), "**");
        }
        return new Rule(setting, pick(random, List.of("orders", "former")), path);
    }

    private static boolean hides(List<Rule> rules, List<String> path) {
        return rules.stream().anyMatch(rule -> !rule.setting.endsWith("include") && rule.covers(path))
                || rules.stream()
                        .filter(rule -> rule.setting.endsWith("include"))
                        .collect(Collectors.groupingBy(Rule::table))
                        .values()
                        .stream()
                        .anyMatch(list -> list.stream().noneMatch(rule -> rule.covers(path)));
    }

    /** The path's steps with indexes between them, and for a hidden value also names that are numbers. */
    private static List<Object> nested(Random random, List<String> path, boolean hidden) {
        List<Object> steps = new ArrayList<>();
        for (String name : path) {
            steps.add(name);
            while (random.nextInt(3) == 0) {
                steps.add(hidden && random.nextBoolean() ? (Object) Integer.toString(random.nextInt(12)) : (Object) 0);
            }
        }
        return steps;
    }

    private static String send(RecordFactory records, List<Object> steps) {
        Value row = Documents.parse(json(steps));
        records.prepare(Recorder.TABLE, rows -> List.of(row));
        List<Change> changes = new ArrayList<>(List.of(
                Documents.change(Operation.CREATE, null, row, null),
                Documents.change(Operation.DELETE, row, null, null)));
        for (int cut = 1; cut <= steps.size(); cut++) {
            Delta.Assignment set = new Delta.Assignment(
                    steps.subList(0, cut), Documents.parse(json(steps.subList(cut, steps.size()))));
            changes.add(Documents.change(Operation.UPDATE, row, row, new Delta(List.of(set), List.of(), List.of())));
        }
        return changes.stream()
                .flatMap(change -> records.write(change).stream())
                .map(message -> Recorder.key(message)
                        + message.headers()
                        + (message.value() == null ? "" : new String(Recorder.bytes(message, false), UTF_8)))
                .collect(Collectors.joining("\n"));
    }

    private static String json(List<Object> steps) {
        if (steps.isEmpty()) {
            return "'VALUE'";
        }
        String inner = json(steps.subList(1, steps.size()));
        return steps.get(0) instanceof String name ? "{'" + name + "':" + inner + "}" : "[" + inner + "]";
    }

    private static List<String> path(Random random, int steps) {
        return Stream.generate(() -> pick(random, NAMES)).limit(steps).toList();
    }

    private static String pick(Random random, List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
