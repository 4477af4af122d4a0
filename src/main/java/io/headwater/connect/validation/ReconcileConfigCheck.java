package io.headwater.connect.validation;

import io.headwater.config.ConfigProblem;
import io.headwater.config.ConfigProblems;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ReconcileConfig;
import io.headwater.model.Table;
import io.headwater.record.config.RecordConfig;
import java.util.List;
import java.util.Optional;

/** Finds settings under which topics could not be kept equal to their tables in the way that the config asks. */
record ReconcileConfigCheck(HeadwaterConfig settings) {
    private static final String DEFAULT_PARTITIONS = "topic.creation.default.partitions";
    private static final String HEADER_CONVERTER = "header.converter";

    List<ConfigProblem> problems() {
        ConfigProblems problems = new ConfigProblems();
        RecordConfig records = new RecordConfig(settings);
        whyNoComparison(records).ifPresent(why -> problems.add(ReconcileConfig.INTERVAL, why));
        // With groups, a topic may get another number. TruncateCheck has the last word in any case.
        problems.addIf(
                settings.onDrop() == HeadwaterConfig.OnDrop.TRUNCATE
                        && settings.original(DEFAULT_PARTITIONS).matches("\\+?0*([2-9]|[1-9]\\d+)")
                        && settings.original("topic.creation.groups").isEmpty(),
                "on.drop",
                "truncate loses rows in sinks unless a topic has one partition, since its record overtakes or trails"
                        + " those of the others. Set on.drop=delete, or " + DEFAULT_PARTITIONS + "=1.");
        problems.addIf(
                !records.isLog(Table.UNKNOWN)
                        && settings.original(HEADER_CONVERTER)
                                .matches("(.*\\.)?(ByteArray|Boolean|Short|Integer|Long|Float|Double)(Converter)?"),
                HEADER_CONVERTER,
                "Rows have a header of text, which this converter cannot write. Set " + HEADER_CONVERTER
                        + "=org.apache.kafka.connect.storage.SimpleHeaderConverter.");
        return problems.list();
    }

    private Optional<String> whyNoComparison(RecordConfig records) {
        ReconcileConfig config = new ReconcileConfig(settings);
        if (config.interval(Optional.empty()).isEmpty()) {
            return Optional.empty();
        }
        if (records.isLog(Table.UNKNOWN)) {
            return Optional.of("The topics are logs of changes, which cannot be compared with a table: that is so under"
                    + " updates=changes, operations without delete, and key.fields without key.unique. Change that, or"
                    + " remove " + ReconcileConfig.INTERVAL + ".");
        }
        return config.obstaclesToComparing().stream()
                .findFirst()
                .map(fix -> "To compare tables with their topics, " + fix.message() + ". Or remove "
                        + ReconcileConfig.INTERVAL + ".");
    }
}
