package io.headwater.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.rig.Connector;
import io.headwater.rig.Rest;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Offsets over REST. */
class OffsetsIT {
    @ParameterizedTest
    @EnumSource
    void canBeReadAlteredAndResetAndBadOnesAreRefused(Source source) {
        String name = Stack.name("offsets");
        try (Source.Rigged rigged = source.open();
                TopicReader topic = Stack.broker().read(rigged.table().topic(name))) {
            rigged.insert(0, 1, "");
            try (Connector connector = Watched.shared().worker().create(name, rigged.config(name))) {
                Function<String, Long> sent = op -> topic.messages().stream()
                        .filter(message -> message.op().equals(op))
                        .count();
                connector.await("the snapshot to be stored", () -> sent.apply("r") == 1 && snapshotIsStored(connector));
                connector.stop();
                JsonNode early = connector.offsets();
                assertThat(early.findValues("split")).isNotEmpty();
                assertThat(early.findValuesAsText("schema"))
                        .containsExactly(rigged.table().topic(name));

                rigged.insert(1, 2, "");
                connector.resume();
                connector.await("a create", () -> sent.apply("c") == 1);
                connector.stop();

                JsonNode stored = connector.offsets();
                refuses(
                        connector,
                        "split",
                        entry -> entry.withObject("/offset").put("position", "nonsense"),
                        "is refused");
                refuses(connector, "split", entry -> entry.withObject("/offset").remove("position"), "no \"position\"");
                refuses(
                        connector,
                        "split",
                        entry -> entry.withObject("/offset").put("version", 2),
                        "\"version\" must be 1");
                refuses(
                        connector,
                        "split",
                        entry -> entry.withObject("/offset")
                                .put("copying", "[{\"database\":\"a\",\"table\":\"b\",\"ranges\":[\"x\"]}]"),
                        "a range of its");
                refuses(connector, "split", entry -> entry.withObject("/offset").put("postion", "x"), "postion");
                refuses(
                        connector,
                        "split",
                        entry -> entry.putObject("partition").put("table", "x"),
                        "its partition must be");
                refuses(
                        connector,
                        "schema",
                        entry -> entry.withObject("/offset").put("fields", "[7]"),
                        "its fields are not");
                assertThat(connector.offsets()).containsExactlyInAnyOrderElementsOf(stored);

                connector.alterOffsets(early);
                connector.resume();
                connector.await("the create again", () -> sent.apply("c") == 2);
                assertThat(sent.apply("r")).isEqualTo(1);

                connector.stop();
                connector.resetOffsets();
                assertThat(connector.offsets()).isEmpty();
                connector.resume();
                connector.await("a new snapshot", () -> sent.apply("r") == 3);
            }
        }
    }

    /** A split that was divided keeps its last offset, with the snapshot that it left to its successors. */
    static boolean snapshotIsStored(Connector connector) {
        List<JsonNode> running = connector.offsets().findValues("offset").stream()
                .filter(offset -> offset.has("position") && !offset.has("successors"))
                .toList();
        return !running.isEmpty()
                && running.stream().noneMatch(offset -> offset.has("waiting") || offset.has("copying"));
    }

    private static void refuses(Connector connector, String partition, Consumer<ObjectNode> damage, String reason) {
        ObjectNode entry = (ObjectNode) connector
                .offsets()
                .valueStream()
                .filter(one -> !one.path("partition").path(partition).asText().isEmpty())
                .findFirst()
                .orElseThrow();
        damage.accept(entry);
        assertThatThrownBy(() -> connector.alterOffsets(List.of(entry)))
                .isInstanceOf(Rest.Refused.class)
                .hasMessageContaining(reason);
    }
}
