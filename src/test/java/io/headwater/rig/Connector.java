package io.headwater.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;

/** One connector, through a worker's REST API. Closing it deletes it; its offsets and topics stay. */
public final class Connector implements AutoCloseable {
    private final Rest rest;
    private final String name;
    private final String path;
    private volatile boolean reconfigured;

    /** The splits that its tasks were first seen running with; null until then. */
    private volatile List<JsonNode> firstSplits;

    Connector(Rest rest, String name) {
        this.rest = rest;
        this.name = name;
        this.path = "/connectors/" + URLEncoder.encode(name, UTF_8).replace("+", "%20");
    }

    /** Of a connector or a task. The trace is empty unless it has failed. */
    public record State(String state, String workerId, String trace) {
        static State of(JsonNode json) {
            return new State(
                    json.path("state").asText("UNASSIGNED"),
                    json.path("worker_id").asText(),
                    json.path("trace").asText());
        }
    }

    public record Status(State connector, List<State> tasks) {
        public boolean allAre(String state) {
            return connector.state().equals(state)
                    && !tasks.isEmpty()
                    && tasks.stream().allMatch(task -> task.state().equals(state));
        }

        /** The trace of the connector or of the first task that has failed. */
        public Optional<String> failure() {
            List<State> all = new ArrayList<>(tasks);
            all.add(0, connector);
            return all.stream()
                    .filter(one -> one.state().equals("FAILED"))
                    .map(State::trace)
                    .findFirst();
        }
    }

    public String name() {
        return name;
    }

    public Status status() {
        JsonNode json;
        try {
            json = rest.get(path + "/status");
        } catch (Rest.Refused e) {
            if (e.status != 404) {
                throw e;
            }
            // A new connector has no status for a moment.
            json = Json.MAPPER.missingNode();
        }
        List<State> tasks = new ArrayList<>();
        json.path("tasks").forEach(task -> tasks.add(State.of(task)));
        boolean runs = tasks.stream().anyMatch(task -> task.state().equals("RUNNING"));
        if (runs && firstSplits == null && !reconfigured) {
            firstSplits = splits();
        }
        tasks.replaceAll(task -> isOvertaken(task) ? new State("UNASSIGNED", task.workerId(), "") : task);
        return new Status(State.of(json.path("connector")), tasks);
    }

    /**
     * An exactly-once worker fails a task that is moved or given a new config as it starts, and then starts its
     * successor. A new config has a reason only if the test has asked for one, or the database's splits have
     * changed. Any other is the connector's fault, and shows as a failure.
     */
    private boolean isOvertaken(State task) {
        return task.trace().contains("Cannot start source task")
                && (task.trace().contains("revoked") || reconfigured || splitsHaveChanged());
    }

    /** Before a task has run, nothing tells whether splits that follow the database's tables have changed. */
    private boolean splitsHaveChanged() {
        return taskConfigs().findValue("task.roster") != null && !splits().equals(firstSplits);
    }

    private List<JsonNode> splits() {
        try {
            return taskConfigs().findValues("task.splits");
        } catch (Rest.Refused e) {
            if (e.status != 404) {
                throw e;
            }
            // A status outlives its connector for a moment.
            return List.of();
        }
    }

    /** Waits for the condition, but fails at once, with the trace, if the connector or a task does. */
    public void await(String what, Callable<Boolean> condition) {
        Wait.forThis(what).until(() -> {
            requireHealthy();
            return condition.call();
        });
    }

    /** The same for assertions: waits until they pass, and reports the last that did not. */
    public void awaitAsserted(String what, Runnable assertions) {
        Wait.forThis(what).untilAsserted(() -> {
            requireHealthy();
            assertions.run();
        });
    }

    public Connector awaitRunning() {
        await(name + " to run", () -> status().allAre("RUNNING"));
        return this;
    }

    public Connector awaitTasks(int count) {
        await(name + " to run " + count + " tasks", () -> {
            Status status = status();
            return status.allAre("RUNNING") && status.tasks().size() == count;
        });
        return this;
    }

    /** Waits for the connector or a task to fail, and returns the trace. */
    public String awaitFailure() {
        return Wait.forThis(name + " to fail")
                .until(() -> status().failure(), Optional::isPresent)
                .orElseThrow();
    }

    /** Its tasks may get new configs without a request, as from another version of the plugin. */
    public void expectNewTaskConfigs() {
        reconfigured = true;
    }

    /** Replaces the config. */
    public void update(Map<String, String> config) {
        reconfigured = true;
        rest.call("PUT", path + "/config", config);
    }

    /** Changes these settings, and keeps the others. */
    public void patch(Map<String, String> settings) {
        reconfigured = true;
        // PATCH came with Kafka 3.8.
        ObjectNode config = (ObjectNode) rest.get(path + "/config");
        settings.forEach(config::put);
        config.properties().removeIf(setting -> setting.getValue().isNull());
        rest.call("PUT", path + "/config", config);
    }

    public void pause() {
        rest.call("PUT", path + "/pause", null);
        await(name + " to pause", () -> status().allAre("PAUSED"));
    }

    /** Does not wait: follow it with {@link #awaitRunning} or {@link #awaitFailure}. */
    public void resume() {
        rest.call("PUT", path + "/resume", null);
    }

    /** Waits until its tasks are gone. */
    public void stop() {
        reconfigured = true;
        rest.call("PUT", path + "/stop", null);
        Wait.forThis(name + " to stop")
                .until(
                        this::status,
                        status -> status.connector().state().equals("STOPPED")
                                && status.tasks().isEmpty());
    }

    /** Restarts the connector and its tasks, failed ones too. */
    public void restart() {
        rest.call("POST", path + "/restart?includeTasks=true", null);
    }

    /** The stored offsets: an array of {@code {"partition": ..., "offset": ...}}. */
    public JsonNode offsets() {
        return rest.get(path + "/offsets").path("offsets");
    }

    /** Whether the stored offsets have no snapshot or reconciliation left. A divided split has passed its work on. */
    public boolean isIdle() {
        return offsets()
                .valueStream()
                .map(entry -> entry.path("offset"))
                .filter(offset -> !offset.has("successors"))
                .noneMatch(offset -> offset.has("waiting") || offset.has("copying") || offset.has("reconciling"));
    }

    /** Takes an array or a list like that of {@link #offsets}. The connector must be stopped. */
    public void alterOffsets(Object offsets) {
        rest.call("PATCH", path + "/offsets", Map.of("offsets", offsets));
    }

    /** The connector must be stopped. */
    public void resetOffsets() {
        rest.call("DELETE", path + "/offsets", null);
    }

    public JsonNode taskConfigs() {
        return rest.get(path + "/tasks");
    }

    public void delete() {
        rest.call("DELETE", path, null);
    }

    @Override
    public void close() {
        if (rest.get("/connectors")
                .valueStream()
                .anyMatch(other -> other.asText().equals(name))) {
            delete();
        }
    }

    private void requireHealthy() {
        status().failure().ifPresent(trace -> {
            throw new IllegalStateException(name + " failed: " + trace);
        });
    }
}
