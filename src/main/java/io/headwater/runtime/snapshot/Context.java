package io.headwater.runtime.snapshot;

import io.headwater.config.HeadwaterConfig;
import io.headwater.offset.StoredOffsets;
import io.headwater.record.RecordFactory;
import io.headwater.runtime.SchemaLoader;
import io.headwater.runtime.TaskActivity;
import io.headwater.runtime.emit.RecordEmitter;
import io.headwater.runtime.schedule.BackgroundExecutor;
import io.headwater.runtime.schedule.ReadBudget;
import io.headwater.runtime.schedule.WakeupClock;
import io.headwater.spi.Database;

/** What a task lends to one split. An outcome of {@code background}, like {@code alarm}, advances that split alone. */
public record Context(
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
