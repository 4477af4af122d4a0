package io.headwater.engine.read;

import io.headwater.engine.config.HeadwaterConfig;
import io.headwater.engine.offset.StoredOffsets;
import io.headwater.engine.record.RecordFactory;
import io.headwater.engine.source.Database;

/** What a task lends to one split. An outcome of {@code background}, like {@code alarm}, advances that split alone. */
record Context(
        HeadwaterConfig settings,
        Database database,
        RecordFactory records,
        SchemaLoader schemas,
        StoredOffsets offsets,
        RecordEmitter emitter,
        BackgroundExecutor background,
        WakeupClock.Wakeup wakeup,
        ReadBudget budget,
        TaskActivity activity,
        long beganMillis) {}
