package io.headwater.engine.read;

import io.headwater.engine.config.Settings;
import io.headwater.engine.offset.StoredOffsets;
import io.headwater.engine.record.Records;
import io.headwater.engine.source.Database;

/** What a task lends to one split. An outcome of {@code background}, like {@code alarm}, advances that split alone. */
record Context(
        Settings settings,
        Database database,
        Records records,
        Schemas schemas,
        StoredOffsets offsets,
        Emitter emitter,
        Background background,
        Agenda.Alarm alarm,
        Budget budget,
        Activity activity,
        long beganMillis) {}
