package io.headwater.sinks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.audit.AuditProcess;
import io.headwater.mongodb.PromisedCollection;
import io.headwater.rig.Artifacts;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.Stack;
import io.headwater.rig.Worker;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The recipes that end in Iceberg: with schemas in the records, in Apicurio's registry, and for {@link Confluent}'s. */
@Tag("slow")
class IcebergAndRegistryIT {
    @Test
    void eachTableEqualsItsCollection() throws IOException {
        try (Apicurio registry = new Apicurio();
                Warehouse warehouse = new Warehouse();
                Worker worker = Worker.on(Stack.broker())
                        .plugin(Warehouse.plugin())
                        .plugin(Apicurio.plugin())
                        .plugin(Confluent.plugin())
                        .heap("768m")
                        .start()) {
            registry.enforce("FULL_TRANSITIVE");
            List<Pair> pairs = Stream.of("avro", "iceberg", "protobuf", "json-schema")
                    .map(recipe -> Pair.of(
                            new PromisedCollection(MongoDeployment.shared()),
                            Confluent.standIn(registry.serve(Pair.file(recipe + "-source"))),
                            warehouse.receive(Confluent.standIn(registry.serve(Pair.file(recipe + "-sink")))),
                            warehouse::rows))
                    .toList();
            try (Scenario scenario = new Scenario(worker, pairs)) {
                scenario.runAll();

                Confluent.assertProtobufCarries(pairs.get(2));
                Confluent.assertJsonSchemasAreBackward(pairs.get(3));

                Pair avro = pairs.get(0);
                String values = avro.topic() + "-value";
                assertThat(registry.versions(values)).isGreaterThanOrEqualTo(3);
                assertThatThrownBy(() -> registry.register(values, Map.of("type", "string")))
                        .as("the rule was in force")
                        .hasMessageContaining("Incompatible");
                int rows = avro.table().rows().size();
                assertThat(audit(avro)).startsWith(rows + " equal, 0 missing, 0 extra, 0 differing");

                worker.connector(avro.source().name()).stop();
                avro.table().update(Orders.name(1), Map.of("total", -1L));
                assertThat(audit(avro)).startsWith((rows - 1) + " equal, 0 missing, 0 extra, 1 differing");
            }
        }
    }

    private static String audit(Pair pair) {
        Map<String, String> config = new HashMap<>(pair.source().config());
        config.put("name", pair.source().name());
        return AuditProcess.runWith(Artifacts.classpath(Apicurio.CONVERTERS), config, "--wait", "1ms")
                .outcome();
    }
}
