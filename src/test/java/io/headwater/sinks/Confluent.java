package io.headwater.sinks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.record.SchemaHistory;
import io.headwater.rig.ConnectorFile;
import io.headwater.rig.Message;
import io.headwater.rig.Plugins;
import io.headwater.rig.Scratch;
import io.headwater.rig.Stack;
import io.headwater.rig.TopicReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.jar.JarOutputStream;
import java.util.zip.ZipEntry;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.storage.Converter;

/**
 * Confluent's converters are not on Maven Central. JsonConverter stands in for them, so that a topic shows the schemas and
 * values that they would be given, and these are held to the rules in their source.
 */
final class Confluent {
    private static final Map<String, String> STAND_INS = Map.of(
            "io.confluent.connect.protobuf.ProtobufConverter", StandInProtobufConverter.class.getName(),
            "io.confluent.connect.json.JsonSchemaConverter", JsonConverter.class.getName());

    private Confluent() {}

    static Path plugin() throws IOException {
        String name = StandInProtobufConverter.class.getName();
        String file = name.replace('.', '/') + ".class";
        Path entry = Scratch.folder("plugins");
        Path jar = Files.createDirectory(entry.resolve("plugin")).resolve("stand-in.jar");
        try (InputStream in = Confluent.class.getResourceAsStream("/" + file);
                JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            out.putNextEntry(new ZipEntry(file));
            in.transferTo(out);
        }
        return Plugins.withManifest(entry, Converter.class, name);
    }

    static ConnectorFile standIn(ConnectorFile file) {
        Map<String, String> config = new HashMap<>(file.config());
        config.replaceAll((setting, value) -> STAND_INS.getOrDefault(value, value));
        return file.with(config);
    }

    /** Without its option, the converter reads a null back as 0 or as empty text. */
    static void assertProtobufCarries(Pair pair) {
        assertThat(pair.source().config())
                .containsEntry("key.converter.optional.for.nullables", "true")
                .containsEntry("value.converter.optional.for.nullables", "true");
        history(pair, Message::key).assertProtobufCarriesEach();
        SchemaHistory values = history(pair, Message::value);
        assertThat(values.size()).isGreaterThanOrEqualTo(3);
        values.assertProtobufCarriesEach();
        values.assertNoListHadNull();
    }

    /** Under BACKWARD, the registry lets an object gain optional properties only if it is closed. */
    static void assertJsonSchemasAreBackward(Pair pair) {
        assertThat(pair.source().config()).containsEntry("value.converter.object.additional.properties", "false");
        assertThat(history(pair, Message::key).size()).isOne();
        assertThat(history(pair, Message::value).size()).isGreaterThanOrEqualTo(3);
    }

    /** Asserts that the schemas only append optional fields. Partitions have no common order, so the shortest come first. */
    private static SchemaHistory history(Pair pair, Function<Message, String> part) {
        SchemaHistory history = new SchemaHistory();
        try (TopicReader reader = Stack.broker().read(pair.topic());
                JsonConverter converter = new JsonConverter()) {
            converter.configure(Map.of(), false);
            reader.messages().stream()
                    .filter(message -> !message.isTombstone())
                    .sorted(Comparator.comparing(
                            message -> message.schema().toString().length()))
                    .forEach(message -> {
                        SchemaAndValue data = converter.toConnectData(
                                pair.topic(), part.apply(message).getBytes(UTF_8));
                        history.add(data.schema(), data.value());
                    });
        }
        history.assertEachReadsAllOthers();
        return history;
    }
}
