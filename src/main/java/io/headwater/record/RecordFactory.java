package io.headwater.record;

import static java.util.Objects.requireNonNull;

import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Change;
import io.headwater.model.Dialect;
import io.headwater.model.RowKey;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.model.value.JsonText;
import io.headwater.model.value.Value;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.filter.FieldFilter;
import io.headwater.record.key.Keys;
import io.headwater.record.key.PrimaryKey;
import io.headwater.record.layout.JsonFormat;
import io.headwater.record.layout.LayoutOptions;
import io.headwater.record.layout.Message;
import io.headwater.record.layout.RecordLayout;
import io.headwater.record.layout.RowHeader;
import io.headwater.record.layout.SourceBlock;
import io.headwater.record.layout.TypedFormat;
import io.headwater.record.layout.ValueFormat;
import io.headwater.record.outbox.OutboxConfig;
import io.headwater.record.outbox.OutboxLayout;
import io.headwater.record.schema.AvroNames;
import io.headwater.record.schema.SchemaRules;
import io.headwater.record.schema.SchemaStore;
import io.headwater.record.schema.TopicSchema;
import io.headwater.record.size.PeerSizes;
import io.headwater.record.size.SizeLimit;
import io.headwater.record.transaction.TransactionTopic;
import io.headwater.spi.layout.PeerLayout;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns a task's changes into messages, through each table's {@link RecordLayout}. Tables are claimed and prepared on
 * any thread; messages are made on the poll thread.
 */
public final class RecordFactory {
    private static final Logger LOG = LoggerFactory.getLogger(RecordFactory.class);

    /**
     * Up to this many tables, no schema is evicted: a converter that caches by schema compares a rebuilt one field by
     * field.
     */
    static final int TABLES_KEPT_OPEN = 100;

    /** @param schemaStore null unless rows are typed */
    private record Route(
            Table table,
            FieldFilter filter,
            RecordLayout layout,
            @Nullable SchemaStore schemaStore) {}

    private final RecordConfig settings;
    private final Dialect dialect;
    private final Function<String, @Nullable Map<String, ?>> storedSchema;
    private final LayoutOptions options;
    private final SizeLimit limit;
    private final SourceBlock source;
    private final Topics topics;
    private final StatusTopic status;
    private final JsonText json;
    private final AtomicLong conflicts = new AtomicLong();
    private final Map<Table, Route> routes = new ConcurrentHashMap<>();
    private final SchemasByTopic schemas;
    private final Set<Table> prepared = ConcurrentHashMap.newKeySet();
    private final Set<Table> recentlyWritten = new HashSet<>();
    private final int writer;
    private final boolean typed;
    private @Nullable Route lastWritten;
    private volatile boolean digests;

    /** @param storedSchema gives the stored offset of a topic's schema, if any; may block */
    public RecordFactory(
            HeadwaterConfig settings, Dialect dialect, Function<String, @Nullable Map<String, ?>> storedSchema) {
        this.settings = new RecordConfig(settings);
        this.dialect = dialect;
        json = new JsonText(this.settings.sink().exactJson());
        typed = this.settings.typed();
        writer = RowHeader.writerOf(settings.connectorName());
        this.storedSchema = storedSchema;
        schemas = new SchemasByTopic(storedSchema);
        limit = new SizeLimit(this.settings);
        options = new LayoutOptions(
                this.settings.flat(),
                settings.updates(),
                this.settings.onOversize() == RecordConfig.OnOversize.REFERENCE,
                limit.valueEncoding.mayEmbedSchema());
        source = new SourceBlock(dialect, this.settings.topicPrefix());
        topics = new Topics(this.settings);
        status = new StatusTopic(topics.status(), !this.settings.givesBytes(), this.settings.layout());
    }

    /** Throws {@link IllegalArgumentException}, with the cause, unless this is a schema that a task could load. */
    public static void checkSchemaOffset(Map<String, ?> offset) {
        var unused = TopicSchema.stored(SchemaRules.forReading(List.of()), offset);
    }

    public String topic(Table table) {
        return topics.of(table);
    }

    public String statusTopic() {
        return status.topic();
    }

    public TransactionTopic transactionTopic() {
        return new TransactionTopic(topics.transactions(), settings.givesBytes());
    }

    public OutboxConfig outbox() {
        return settings.outbox();
    }

    /** Throws a fatal {@link SourceException} if the table cannot have its topic. */
    public void claim(Table table) {
        route(table);
    }

    public boolean typed() {
        return typed;
    }

    public boolean schemasGrow() {
        return settings.schemasGrow();
    }

    public boolean isPrepared(Table table) {
        return prepared.contains(table);
    }

    /**
     * Loads the stored schema of a table's topic, or else infers it. Blocks. It must have returned once before the
     * table's first write. After an empty sample the table can be written, but stays unprepared unless it is frozen.
     */
    public void prepare(Table table, IntFunction<List<Value>> sample) {
        Route route = route(table);
        schemas.freeStored();
        Supplier<List<Value>> rows = () -> sample.apply(settings.sampleRows()).stream()
                .map(route.filter::row)
                .toList();
        if (isPrepared(table) || route.schemaStore == null || route.schemaStore.prepare(storedSchema, rows)) {
            prepared.add(table);
        }
    }

    /** Any schema notice, then the row's records, whose count and order depend only on the change and the settings. */
    public List<Message> write(Change change) {
        return write(change, 0);
    }

    /** The same, with the number of the table's pending reconciliation in each {@link RowHeader}. */
    public List<Message> write(Change change, int mark) {
        Route route = routeOfWrite(change.table());
        List<Message> messages = new ArrayList<>(2);
        route.layout.write(change, mark, messages);
        return withNotice(route, messages);
    }

    /** See {@link RecordLayout#rowCount}. */
    public int rowCount(Change change) {
        return route(change.table()).layout.rowCount(change);
    }

    /** Like a write, but under exactly this key. */
    public List<Message> repair(Change change, RowKey key) {
        Route route = routeOfWrite(change.table());
        List<Message> messages = new ArrayList<>(2);
        route.layout.repair(change, key, messages);
        return withNotice(route, messages);
    }

    public RowKey key(Change change) {
        return routeOfWrite(change.table()).layout.key(change);
    }

    public List<String> keyFields(Table table) {
        return route(table).layout.keyFields();
    }

    /** What the {@link RowHeader} of this row would say. It shows nothing that the field rules hide. */
    public long digest(Change row) {
        return routeOfWrite(row.table()).filter.row(requireNonNull(row.after())).digest();
    }

    /** Has each row's header carry its digest, from now on. */
    public void includeDigests() {
        digests = true;
    }

    private List<Message> withNotice(Route route, List<Message> messages) {
        Message notice = notice(route);
        if (notice != null) {
            messages.add(0, notice);
        }
        return messages;
    }

    /** The schema notice that has not been sent yet, if any. */
    public List<Message> announce(Table table) {
        Message notice = notice(route(table));
        return notice == null ? List.of() : List.of(notice);
    }

    /** Like a write, it needs the table prepared. Its key is all nulls, since a compacted topic refuses to have none. */
    public Message truncate(Table table, long commitMillis) {
        return routeOfWrite(table).layout.truncate(commitMillis);
    }

    /** Keeps only the compact form of a table's schema until its next row, so that idle tables take little memory. */
    public void evict(Table table) {
        Route route = routes.get(table);
        if (route != null && routes.size() > TABLES_KEPT_OPEN) {
            route.layout.evict();
        }
    }

    /** Evicts the schemas of the tables that have had no row since the last call. */
    public void evictIdleTables() {
        routes.keySet().stream()
                .filter(table -> !recentlyWritten.contains(table))
                .forEach(this::evict);
        recentlyWritten.clear();
        lastWritten = null;
    }

    /** Frees what is held for a table that was dropped or renamed. On the poll thread. The table may come again. */
    public synchronized void forget(Table table) {
        Route route = routes.remove(table);
        prepared.remove(table);
        recentlyWritten.remove(table);
        lastWritten = null;
        settings.filters().forget(table);
        if (route == null) {
            return;
        }
        String topic = route.layout.topic();
        if (!settings.mergesTables()
                || routes.values().stream()
                        .noneMatch(other -> other.layout.topic().equals(topic))) {
            topics.release(topic);
            schemas.release(topic);
        }
    }

    public Message status(Status entry) {
        return status.write(entry);
    }

    /** How many values have gone to a sibling or to {@code _rest} because their key's own field could not hold them. */
    public long schemaConflicts() {
        return conflicts.get();
    }

    private @Nullable Message notice(Route route) {
        TopicSchema.SchemaChange schemaChange = route.schemaStore == null ? null : route.schemaStore.takeSchemaChange();
        if (schemaChange == null) {
            return null;
        }
        if (schemaChange.conflict()) {
            LOG.warn("The schema of {} has grown. {}", route.layout.topic(), schemaChange.notice());
        } else {
            LOG.debug("The schema of {} has grown. {}", route.layout.topic(), schemaChange.notice());
        }
        return status.schema(route.layout.topic(), route.table, schemaChange);
    }

    /** Changes come in runs for one table, whose names are mostly the very same Strings. */
    private Route routeOfWrite(Table table) {
        Route route = lastWritten;
        if (route == null
                || !route.table.name().equals(table.name())
                || !route.table.database().equals(table.database())) {
            route = route(table);
            if (route.schemaStore != null && !route.schemaStore.isLookedUp()) {
                // The table was created again, and prepared before its drop reached the poll thread.
                route.schemaStore.prepare(storedSchema, List::of);
            }
            lastWritten = route;
            recentlyWritten.add(table);
        }
        return route;
    }

    private Route route(Table table) {
        Route route = routes.get(table);
        return route == null ? addRoute(table) : route;
    }

    /** Under the lock of {@link #forget}, so that a topic is not released as another table takes it. */
    private synchronized Route addRoute(Table table) {
        return routes.computeIfAbsent(table, this::newRoute);
    }

    private Route newRoute(Table table) {
        String topic = topics.claim(table);
        String namespace = AvroNames.namespace(topic);
        FieldFilter filter = settings.filter(table);
        if (outbox().has(table)) {
            OutboxLayout.Surroundings surroundings = new OutboxLayout.Surroundings(
                    settings.topicPrefix(), settings.givesBytes(), topics::isTaken, limit::require);
            return new Route(table, filter, new OutboxLayout(topic, outbox(), filter, surroundings), null);
        }
        RowHeaderWriter headers =
                new RowHeaderWriter(settings.isLog(table) ? null : RowHeader.prefix(writer, table), () -> digests);
        PeerLayout peer = settings.peerLayout();
        if (peer != null) {
            RecordLayout layout = new PeerLayoutAdapter(
                    table,
                    topic,
                    peer.format(table, topic),
                    filter,
                    dialect.keyFields(),
                    headers,
                    limit,
                    new PeerSizes());
            return new Route(table, filter, layout, null);
        }

        SchemaRules rules = new SchemaRules(
                namespace,
                settings.typeOverrides(table),
                settings.maxFields(),
                settings.frozen(),
                dialect.numbersAreDoubles(),
                options.flat(),
                settings.maxBytes(),
                settings.sink().columns(PrimaryKey.RESERVED));
        SchemaStore schemaStore = typed() ? schemas.acquire(topic, rules) : null;
        ValueFormat format = schemaStore == null
                ? new JsonFormat(options, source, json)
                : new TypedFormat(options, source, schemaStore, json, conflicts);
        Keys keys = new Keys(table, namespace, settings, dialect);

        return new Route(
                table,
                filter,
                new HeadwaterLayout(table, topic, keys, filter, source, headers, format, options, limit, json),
                schemaStore);
    }
}
