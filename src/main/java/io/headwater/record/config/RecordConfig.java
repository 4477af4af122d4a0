package io.headwater.record.config;

import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import io.headwater.model.Operation;
import io.headwater.model.Table;
import io.headwater.record.filter.FieldFilter;
import io.headwater.record.filter.FieldRule;
import io.headwater.record.filter.FieldRules;
import io.headwater.record.filter.Mask;
import io.headwater.record.filter.TableFilters;
import io.headwater.record.outbox.OutboxConfig;
import io.headwater.record.schema.TypeOverrides;
import io.headwater.record.transaction.TransactionConfig;
import io.headwater.spi.layout.LayoutName;
import io.headwater.spi.layout.PeerLayout;
import io.headwater.spi.optional.EventFilter;
import io.headwater.spi.optional.PeerLayouts;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The settings that say what records look like. Making one parses them, so keep it. Safe on any thread. */
public final class RecordConfig {
    public static final String TOPIC_PREFIX = "topic.prefix";
    public static final String TOPIC_TEMPLATE = "topic.template";
    public static final String RECORD_LAYOUT = "record.layout";
    public static final String RECORD_FORMAT = "record.format";
    public static final String RECORD_SHAPE = "record.shape";
    public static final String RECORD_MAX_BYTES = "record.max.bytes";
    public static final String ON_OVERSIZE = "on.oversize";
    public static final String KEY_FIELDS = "key.fields";
    public static final String KEY_UNIQUE = "key.unique";
    public static final String FIELDS_INCLUDE = "fields.include";
    public static final String FIELDS_EXCLUDE = "fields.exclude";
    public static final String FIELDS_MASK = "fields.mask";
    public static final String FIELDS_MASK_SECRET = "fields.mask.secret";
    public static final String SCHEMA_TYPES = "schema.types";
    public static final String SCHEMA_FROZEN = "schema.frozen";
    public static final String SCHEMA_SAMPLE_ROWS = "schema.sample.rows";
    public static final String SCHEMA_MAX_FIELDS = "schema.max.fields";
    public static final String PRODUCER_LIMIT = "producer.override.max.request.size";

    /** The settings that hide fields. Their entries follow a table through a rename. */
    public static final List<String> HIDING = List.of(FIELDS_INCLUDE, FIELDS_EXCLUDE, FIELDS_MASK);

    static final int DEFAULT_PRODUCER_LIMIT = 1 << 20;

    public enum RecordFormat {
        TYPED,
        JSON
    }

    public enum RecordShape {
        ENVELOPE,
        ROW
    }

    public enum OnOversize {
        FAIL,
        REFERENCE
    }

    private final HeadwaterConfig settings;
    private final List<FieldRule> typeOverrides;
    private final TableFilters filters;
    private final OutboxConfig outbox;

    public RecordConfig(HeadwaterConfig settings) {
        this.settings = settings;
        outbox = new OutboxConfig(settings);
        typeOverrides = TypeOverrides.parse(settings.text(SCHEMA_TYPES));

        // Shared, so that a rename reaches every user of the filters.
        filters = settings.shared(
                TableFilters.class,
                () -> new TableFilters(new FieldRules(
                        FieldRule.parsePaths(settings.text(FIELDS_INCLUDE)),
                        FieldRule.parsePaths(settings.text(FIELDS_EXCLUDE)),
                        Mask.parse(settings.text(FIELDS_MASK)),
                        FieldRule.parsePaths(settings.text(KEY_FIELDS)),
                        settings.dialect().ownFields(),
                        settings.secret(FIELDS_MASK_SECRET))));
    }

    /** Makes a database's layouts known to every RecordConfig of these settings. Called before the first is made. */
    public static void setLayouts(HeadwaterConfig settings, PeerLayouts layouts) {
        var unused = settings.shared(PeerLayouts.class, () -> layouts);
    }

    /** What is wrong with these settings taken together. */
    public List<ConfigProblem> problems() {
        return new RecordConfigCheck(settings, this).problems();
    }

    public OutboxConfig outbox() {
        return outbox;
    }

    public TransactionConfig transactions() {
        return new TransactionConfig(settings);
    }

    public String topicPrefix() {
        return settings.text(TOPIC_PREFIX);
    }

    public TopicTemplate topicTemplate() {
        return topicTemplate(settings.text(TOPIC_TEMPLATE));
    }

    /** Another template, under the rest of these settings. */
    public TopicTemplate topicTemplate(String text) {
        return new TopicTemplate(text, peerLayout(), sink().makesTables());
    }

    public LayoutName layout() {
        return settings.choice(RECORD_LAYOUT, LayoutName.class);
    }

    /** Null for Headwater's own layout, and for one that the database lacks, which {@link #problems} reports. */
    public @Nullable PeerLayout peerLayout() {
        PeerLayouts database = settings.shared(PeerLayouts.class, () -> Map::of);
        Function<HeadwaterConfig, PeerLayout> create = database.layouts().get(layout());
        // It is made at first use, since a layout may itself read the record settings.
        return create == null ? null : settings.shared(PeerLayout.class, () -> create.apply(settings));
    }

    /** Whether rows are Structs under an inferred schema. */
    public boolean typed() {
        return !givesBytes() && layout() == LayoutName.HEADWATER;
    }

    public boolean givesBytes() {
        return settings.choice(RECORD_FORMAT, RecordFormat.class) == RecordFormat.JSON;
    }

    public boolean flat() {
        return settings.choice(RECORD_SHAPE, RecordShape.class) == RecordShape.ROW;
    }

    public SinkFormatConfig sink() {
        return new SinkFormatConfig(settings);
    }

    public boolean frozen() {
        return settings.getBoolean(SCHEMA_FROZEN);
    }

    /** Whether a topic's schema can change while the connector runs, and so must have one writer. */
    public boolean schemasGrow() {
        return typed() && !frozen();
    }

    public boolean mergesTables() {
        return !topicTemplate().namesDatabase() || !topicTemplate().namesTable();
    }

    public int sampleRows() {
        return settings.getInt(SCHEMA_SAMPLE_ROWS);
    }

    public int maxFields() {
        return settings.getInt(SCHEMA_MAX_FIELDS);
    }

    public List<FieldRule> typeOverrides(Table table) {
        return FieldRule.of(table, typeOverrides);
    }

    public OnOversize onOversize() {
        return settings.choice(ON_OVERSIZE, OnOversize.class);
    }

    public int maxBytes() {
        Integer limit = settings.getInt(RECORD_MAX_BYTES);
        return limit == null ? Objects.requireNonNullElse(producerLimit(), DEFAULT_PRODUCER_LIMIT) : limit;
    }

    /** Empty where the table is keyed by identity. */
    public List<List<String>> keyFields(Table table) {
        return FieldRule.of(table, filters.rules().keys()).stream()
                .map(FieldRule::path)
                .distinct()
                .toList();
    }

    public boolean hasKeyFields() {
        return !filters.rules().keys().isEmpty();
    }

    /** Whether several rows of some table can have one key. */
    public boolean mayShareKeys() {
        return hasKeyFields() && !keyUnique();
    }

    /** Whether a table's topic is a log of changes, which replaying by key does not turn into the table. */
    public boolean isLog(Table table) {
        PeerLayout peer = peerLayout();
        return settings.updates() == HeadwaterConfig.Updates.CHANGES
                || (peer != null && !peer.replays())
                || outbox.has(table)
                || settings.filteredTables().contains(EventFilter.EVERY_TABLE)
                || settings.filteredTables().contains(table.name())
                || !settings.operations().contains(Operation.DELETE)
                || !(keyUnique() || keyFields(table).isEmpty());
    }

    public boolean keyUnique() {
        return settings.getBoolean(KEY_UNIQUE);
    }

    /** Paths of plain names that no table sends, none beneath another, which a server may therefore drop. */
    public List<List<String>> excludedPaths() {
        Set<List<String>> paths = filters.rules().exclude().stream()
                .filter(rule -> rule.table() == null)
                .map(FieldRule::path)
                .filter(path -> !outbox.isMark(path.get(0)))
                .filter(path -> path.stream().allMatch(step -> step.matches("(?!\\d+$)[^.$*\\x00]+")))
                .collect(Collectors.toCollection(LinkedHashSet::new));
        return paths.stream()
                .filter(path -> IntStream.range(1, path.size()).noneMatch(end -> paths.contains(path.subList(0, end))))
                .toList();
    }

    public FieldFilter filter(Table table) {
        return filters.of(table);
    }

    public TableFilters filters() {
        return filters;
    }

    /** Every entry that names a field, by its setting. */
    public Map<String, List<FieldRule>> fieldRules() {
        FieldRules rules = filters.rules();
        return new TreeMap<>(Map.of(
                FIELDS_INCLUDE,
                rules.include(),
                FIELDS_EXCLUDE,
                rules.exclude(),
                FIELDS_MASK,
                rules.masks(),
                KEY_FIELDS,
                rules.keys(),
                SCHEMA_TYPES,
                typeOverrides));
    }

    public List<FieldRule> rulesOf(String setting) {
        return fieldRules().getOrDefault(setting, List.of());
    }

    boolean isBytes(String converter) {
        return original(converter).matches("(.*\\.)?ByteArray(Converter)?");
    }

    @Nullable
    Integer producerLimit() {
        String text = original(PRODUCER_LIMIT);
        return text.matches("\\d{1,10}") ? (int) Math.min(Long.parseLong(text), Integer.MAX_VALUE) : null;
    }

    /** One of the worker's settings, as the connector's own config has it. */
    public String original(String setting) {
        return settings.original(setting);
    }
}
