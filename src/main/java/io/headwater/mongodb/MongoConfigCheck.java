package io.headwater.mongodb;

import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.PastedOffsets;
import io.headwater.config.Start;
import io.headwater.mongodb.config.MongoConfig;
import io.headwater.mongodb.position.MongoStartPosition;
import io.headwater.mongodb.value.LegacyUuids;
import io.headwater.spi.layout.LayoutName;
import java.util.ArrayList;
import java.util.List;

/** Finds the problems in the settings that show without connecting. */
record MongoConfigCheck(MongoConfig config) {
    List<ConfigProblem> problems() {
        List<ConfigProblem> problems =
                new ArrayList<>(PastedOffsets.problems(config.shared.start(), MongoStartPosition::parse));
        problems.addAll(config.layout.problems());
        config.userProblem().ifPresent(problems::add);
        config.tls.problem().ifPresent(problems::add);
        if (config.shared.start() instanceof Start.Time time && time.instant().getEpochSecond() >= 1L << 32) {
            problems.add(new ConfigProblem(
                    HeadwaterConfig.START_TIME, "MongoDB's cluster time ends in 2106. Give an earlier time."));
        }
        if (config.pipeline.readsDocument() && config.sendsChanges()) {
            problems.add(
                    new ConfigProblem(
                            MongoConfig.PIPELINE,
                            "With updates=changes or both, a stage on fullDocument cannot hold for an update's changed"
                                    + " paths, so what it hides would leak. Filter by documentKey or ns, hide fields with fields.exclude, or use updates=whole."));
        }
        problems.addAll(config.records
                .transactions()
                .refusedIf(
                        config.streams() > 1,
                        "Each stream would see only its part of a transaction. Set mongodb.streams=1."));
        if (config.shared.requiresImages() && config.pipeline.withholdsPreImages()) {
            problems.add(
                    new ConfigProblem(
                            HeadwaterConfig.ON_IMAGE_MISSING,
                            "mongodb.pipeline withholds pre-images. Test fullDocumentBeforeChange wherever it tests fullDocument, or remove this."));
        }
        if (config.legacyUuids != LegacyUuids.BYTES && config.records.layout() != LayoutName.HEADWATER) {
            problems.add(new ConfigProblem(
                    MongoConfig.LEGACY_UUIDS,
                    "Another connector's records keep legacy UUIDs binary. Remove this, or record.layout."));
        }
        return problems;
    }
}
