package io.headwater.runtime.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headwater.record.config.RecordConfig;
import io.headwater.replay.TopicClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Tells whether a key or value converter has changed. A task sees only those that the connector's own config names, never the worker's. */
final class Converters {
    static final List<String> SETTINGS = List.of("key.converter", "value.converter");

    private static final String JSON = "JsonConverter with schemas";
    private static final String BARE_JSON = "JsonConverter without schemas";
    private static final int LATEST_RECORDS = 100;

    private Converters() {}

    /** By setting, with one spelling for each of Kafka's own. */
    static Map<String, String> named(RecordConfig records) {
        Map<String, String> named = new TreeMap<>();
        for (String setting : SETTINGS) {
            String name =
                    records.original(setting).replaceAll("^org\\.apache\\.kafka\\.connect\\.\\w+\\.|Converter$", "");
            if (name.equals("Json")) {
                boolean bare = records.original(setting + ".schemas.enable").equalsIgnoreCase("false");
                named.put(setting, bare ? BARE_JSON : JSON);
            } else if (!name.isEmpty()) {
                named.put(setting, name + "Converter");
            }
        }
        return named;
    }

    /** A worker takes a class's simple name for its full one. */
    static boolean areSame(String one, String other) {
        return one.equals(other) || one.endsWith("." + other) || other.endsWith("." + one);
    }

    /** What wrote one of a topic's latest records, if it was surely not this converter. Blocks. */
    static Optional<String> otherWriter(TopicClient client, String topic, String setting, String converter) {
        List<byte[]> latest = new ArrayList<>();
        client.endOffsets(List.of(topic))
                .forEach((partition, end) -> client.read(partition, Math.max(0, end - LATEST_RECORDS), end, record -> {
                    byte[] bytes = setting.equals(SETTINGS.get(0)) ? record.key() : record.value();
                    if (latest.isEmpty() && record.value() != null && bytes != null && bytes.length > 0) {
                        latest.add(bytes);
                    }
                    return latest.isEmpty();
                }));
        boolean isJson = isJson(converter);
        boolean isBinary = converter.matches(".*(Avro|Protobuf)Converter");
        return latest.stream()
                .map(Converters::writerOf)
                .filter(writer -> isJson || (isBinary && isJson(writer)))
                .filter(writer -> !writer.equals(converter))
                .findFirst();
    }

    private static boolean isJson(String converter) {
        return converter.equals(JSON) || converter.equals(BARE_JSON);
    }

    private static String writerOf(byte[] bytes) {
        String text = new String(bytes, ISO_8859_1);
        if (text.startsWith("{\"schema\":{\"type\":")) {
            return JSON;
        }
        return text.startsWith("{\"") ? BARE_JSON : "another converter";
    }
}
