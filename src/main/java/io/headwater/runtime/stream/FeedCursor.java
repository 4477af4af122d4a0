package io.headwater.runtime.stream;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Change;
import io.headwater.model.Table;
import io.headwater.offset.RuleHistory;
import io.headwater.offset.SplitOffset;
import io.headwater.runtime.RuleInheritance;
import io.headwater.runtime.SchemaLoader;
import io.headwater.runtime.schedule.BackgroundExecutor;
import io.headwater.spi.Batch;
import io.headwater.spi.Event;
import io.headwater.spi.Feed;
import io.headwater.spi.Position;
import io.headwater.spi.SplitSource;
import io.headwater.spi.optional.Divisible;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A split's feed as background jobs use it, one job at a time. After an error it reopens where the last batch ended. */
public final class FeedCursor {
    /** A batch, with the splits that could take over at its end. */
    public record Fetched(Batch batch, Map<String, Position> successors, long bytes) {}

    private final SplitSource source;
    private final SchemaLoader schemas;
    private final boolean truncates;
    private final Consumer<Table> truncateCheck;
    private final RuleInheritance inheritance;
    private Position position;
    private RuleHistory rules;
    private @Nullable Feed feed;
    private boolean failed;

    /** @param truncateCheck throws if a dropped table must not get a truncate record */
    public FeedCursor(
            HeadwaterConfig settings,
            SplitSource source,
            SplitOffset from,
            SchemaLoader schemas,
            Consumer<Table> truncateCheck) {
        this.truncateCheck = truncateCheck;
        this.source = source;
        this.schemas = schemas;
        this.truncates = settings.onDrop() == HeadwaterConfig.OnDrop.TRUNCATE;
        this.inheritance = new RuleInheritance(settings);
        this.position = from.position();
        this.rules = from.metadata().rules();
    }

    public Fetched fetch(int maxBytes) {
        try {
            if (feed == null) {
                feed = source.openFeed(position.text());
            }
            Batch first = feed.poll(maxBytes);
            // A feed that opens and then fails each time would otherwise reset the retry timeout at every attempt.
            Batch batch = failed && first.events().isEmpty() ? feed.poll(maxBytes) : first;
            long bytes = 0;
            Set<Table> tables = new HashSet<>();
            // A sample shows a table as it is now, so the batch's renames come before any of its samples.
            RuleHistory rulesAfter = rules;
            for (Event event : batch.events()) {
                rulesAfter = inheritance.anticipate(event, rulesAfter);
            }
            for (Event event : batch.events()) {
                if (event instanceof Event.Write write) {
                    for (Change change : write.changes()) {
                        bytes += change.bytes();
                        if (tables.add(change.table())) {
                            schemas.prepare(source, change.table(), () -> changes(batch));
                        }
                    }
                } else if (truncates) {
                    TableDrops.of(event).stream()
                            .filter(table -> !schemas.records().outbox().has(table))
                            .forEach(truncateCheck);
                    TableDrops.of(event).forEach(table -> schemas.prepare(source, table, Stream::empty));
                }
            }
            Fetched fetched = new Fetched(
                    batch, source instanceof Divisible divisible ? divisible.successors(batch.end()) : Map.of(), bytes);
            position = batch.end();
            rules = rulesAfter;
            failed = false;
            return fetched;
        } catch (RuntimeException e) {
            failed = true;
            close();
            throw e;
        }
    }

    public void closeIn(BackgroundExecutor background) {
        background.runQuietly(this::close);
    }

    private void close() {
        Feed open = feed;
        feed = null;
        if (open != null) {
            open.close();
        }
    }

    public static Stream<Change> changes(Batch batch) {
        return batch.events().stream()
                .flatMap(event -> event instanceof Event.Write write ? write.changes().stream() : Stream.empty());
    }
}
