package io.headwater.record;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.model.Change;
import io.headwater.model.Identity;
import io.headwater.model.Operation;
import io.headwater.model.Origin;
import io.headwater.model.value.Value;
import io.headwater.record.layout.Message;
import io.headwater.spi.DatabaseType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Checks the two promises about values and schemas on a run of rows. */
public record Lossless(DatabaseType type, Map<String, String> connection, Recovery recovery) {
    /** A row, and what its {@code json} record should be, according to something other than the connector. */
    public record Case(Value row, JsonNode json) {}

    /** Writes the rows, each as an update of the one before, with a sample and restarts chosen at random. */
    public SchemaHistory check(List<Case> cases, Map<String, String> settings, Random random) {
        Recorder typed = new Recorder(type, with(settings));
        Recorder json = new Recorder(type, with(Recorder.JSON));
        SchemaHistory history = new SchemaHistory();
        typed.sample(cases.stream().limit(random.nextInt(8)).map(Case::row).toList());
        Case before = cases.get(cases.size() - 1);
        for (Case after : cases) {
            if (random.nextInt(8) == 0) {
                typed.restart(Map.of());
            }
            Change change = new Change(
                    Recorder.TABLE,
                    Operation.UPDATE,
                    Identity.of("1"),
                    after.row,
                    before.row,
                    after.row,
                    null,
                    new Origin(0, null, List.of()),
                    0);
            Message message = typed.write(change).get(0);
            history.add(message);
            assertThat(recovery.row(message, "after")).isEqualTo(Recovery.comparable(after.json));
            assertThat(recovery.row(message, "before")).isEqualTo(Recovery.comparable(before.json));
            assertThat(Recorder.value(json.write(change).get(0)).get("after")).isEqualTo(after.json);
            before = after;
        }
        return history;
    }

    private Map<String, String> with(Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(connection);
        all.putAll(settings);
        return all;
    }
}
