package io.headwater.reconciliation;

import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.transforms.Transformation;

/** A user's own transform. It puts {@code prefix} before each topic, and drops the records of the table {@code noise}. */
public final class Tenant implements Transformation<SourceRecord> {
    private String prefix = "";

    @Override
    public void configure(Map<String, ?> settings) {
        prefix = settings.get("prefix") instanceof String text ? text : "";
    }

    @Override
    public SourceRecord apply(SourceRecord record) {
        return record.topic().endsWith(".noise")
                ? null
                : record.newRecord(
                        prefix + record.topic(),
                        record.kafkaPartition(),
                        record.keySchema(),
                        record.key(),
                        record.valueSchema(),
                        record.value(),
                        record.timestamp());
    }

    @Override
    public ConfigDef config() {
        return new ConfigDef();
    }

    @Override
    public void close() {}
}
