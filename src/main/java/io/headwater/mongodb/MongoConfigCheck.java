package io.headwater.mongodb;

import io.headwater.config.ConfigProblem;
import io.headwater.config.ConfigProblems;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.PastedOffsets;
import io.headwater.config.Start;
import io.headwater.model.Table;
import io.headwater.mongodb.config.MongoConfig;
import io.headwater.mongodb.position.MongoStartPosition;
import io.headwater.mongodb.value.LegacyUuids;
import io.headwater.record.config.RecordConfig;
import io.headwater.spi.layout.LayoutName;
import java.util.ArrayList;
import java.util.List;

/** Finds the problems in the settings that show without connecting. */
record MongoConfigCheck(MongoConfig config) {
    List<ConfigProblem> problems() {
        ConfigProblems problems = new ConfigProblems();
        PastedOffsets.check(config.shared.start(), MongoStartPosition::parse, problems);
        config.layout.check(problems);
        config.checkUser(problems);
        config.tls.check(problems);
        problems.addIf(
                config.shared.start() instanceof Start.Time time
                        && time.instant().getEpochSecond() >= 1L << 32,
                HeadwaterConfig.START_TIME,
                "MongoDB's cluster time ends in 2106. Give an earlier time.");
        problems.addIf(
                config.pipeline.readsDocument() && config.shared.updates().hasChanges(),
                MongoConfig.PIPELINE,
                "With updates=changes or both, a stage on fullDocument cannot hold for an update's changed"
                        + " paths, so what it hides would leak. Filter by documentKey or ns, hide fields with fields.exclude, or use updates=whole.");
        config.records
                .transactions()
                .refuseIf(
                        config.streams() > 1,
                        "Each stream would see only its part of a transaction. Set mongodb.streams=1.",
                        problems);
        problems.addIf(
                config.shared.requiresImages() && config.pipeline.withholdsPreImages(),
                HeadwaterConfig.ON_IMAGE_MISSING,
                "mongodb.pipeline withholds pre-images. Test fullDocumentBeforeChange wherever it tests fullDocument, or remove this.");
        problems.addIf(
                config.legacyUuids != LegacyUuids.BYTES && config.records.layout() != LayoutName.HEADWATER,
                MongoConfig.LEGACY_UUIDS,
                "Another connector's records keep legacy UUIDs binary. Remove this, or record.layout.");
        if (config.divided != null) {
            obstaclesToDividing(config.divided.table()).forEach(obstacle -> problems.add(MongoConfig.SPLITS, obstacle));
        }
        return problems.list();
    }

    private List<String> obstaclesToDividing(Table table) {
        RecordConfig records = config.records;
        List<List<String>> key = records.keyFields(table);
        List<String> found = new ArrayList<>();
        if (!config.namespaces.captures(table)) {
            found.add(table + " is not captured. Check its spelling, mongodb.include and mongodb.exclude.");
        }
        if (config.streams() > 1) {
            found.add("The other collections are assigned to these splits too. Remove mongodb.streams.");
        }
        if (records.schemasGrow()) {
            found.add("Tasks cannot agree on a schema that grows. Set record.format=json or schema.frozen=true.");
        } else if (records.typed() && records.mergesTables()) {
            found.add("One task writes a typed topic that tables share. Set record.format=json.");
        }
        if (records.transactions().enabled()) {
            found.add("Each split would see only its part of a transaction. Remove this, or record.transactions.");
        }
        if (records.outbox().has(table)) {
            found.add(
                    "An outbox's events would lose their order. Divide only a collection that is not in outbox.tables.");
        }
        if (records.layout() != LayoutName.HEADWATER) {
            found.add("Another connector's records do not tell which split owns a row, so stale rows could not be"
                    + " deleted. Remove this, or record.layout.");
        }
        if (!key.isEmpty() && !key.equals(List.of(List.of("_id")))) {
            found.add("Splits go by _id, so the records of one key would lose their order. Remove this, or the"
                    + " entries for " + table + " in key.fields.");
        }
        if (config.shared.onDrop() == HeadwaterConfig.OnDrop.TRUNCATE) {
            found.add("One split's truncate record would overtake the others' rows. Set on.drop=delete.");
        }
        // Splits in one task share a table's filter, but pass a rename at different times.
        if (records.filters().rules().hideMore(Table.UNKNOWN, table)) {
            found.add("Another collection's field rules could not follow it through a rename to " + table + ". Give "
                    + table + " a connector of its own, or name no other table in the fields.* settings.");
        }
        return found;
    }
}
