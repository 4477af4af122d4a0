package io.headwater.benchmark;

import io.headwater.rig.LocalTask;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.Converter;
import org.apache.kafka.connect.storage.HeaderConverter;
import org.apache.kafka.connect.storage.SimpleHeaderConverter;
import org.apache.kafka.connect.transforms.Transformation;

/** A worker's part up to the producer: {@code poll}, the transform if there is one, and the converters. */
final class ConnectorFeed implements Feed {
    private final Converter keys;
    private final Converter values;
    private final Transformation<SourceRecord> transform;
    private final HeaderConverter headers = new SimpleHeaderConverter();
    private final LocalTask task;

    /** Keeps the conversion of keys and headers from being optimised away. */
    byte[] lastKey;

    byte[] lastHeader;

    ConnectorFeed(Map<String, String> config) throws ReflectiveOperationException {
        keys = (Converter) instance(config.get("key.converter"));
        keys.configure(under("key.converter.", config), true);
        values = (Converter) instance(config.get("value.converter"));
        values.configure(under("value.converter.", config), false);
        transform = config.containsKey("transforms")
                ? transform(under("transforms." + config.get("transforms") + ".", config))
                : null;
        task = new LocalTask(
                (SourceConnector) instance(config.get("connector.class")), config, new LocalTask.Offsets());
    }

    @Override
    public void read(Tally tally) {
        for (SourceRecord polled : task.poll()) {
            SourceRecord record = transform == null ? polled : transform.apply(polled);
            if (record != null) {
                lastKey = keys.fromConnectData(record.topic(), record.keySchema(), record.key());
                for (Header header : record.headers()) {
                    lastHeader =
                            headers.fromConnectHeader(record.topic(), header.key(), header.schema(), header.value());
                }
                tally.add(values.fromConnectData(record.topic(), record.valueSchema(), record.value()));
            }
        }
    }

    @Override
    public void close() {
        task.close();
    }

    @SuppressWarnings("unchecked")
    private static Transformation<SourceRecord> transform(Map<String, String> config)
            throws ReflectiveOperationException {
        Transformation<SourceRecord> transform = (Transformation<SourceRecord>) instance(config.get("type"));
        transform.configure(config);
        return transform;
    }

    private static Object instance(String className) throws ReflectiveOperationException {
        return Class.forName(className).getConstructor().newInstance();
    }

    private static Map<String, String> under(String prefix, Map<String, String> config) {
        return config.keySet().stream()
                .filter(name -> name.startsWith(prefix))
                .collect(Collectors.toMap(name -> name.substring(prefix.length()), config::get));
    }
}
