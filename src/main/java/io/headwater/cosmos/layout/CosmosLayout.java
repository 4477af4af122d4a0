package io.headwater.cosmos.layout;

import io.headwater.config.ConfigGroup;
import io.headwater.config.ConfigProblem;
import io.headwater.config.ConfigProblems;
import io.headwater.config.HeadwaterConfig;
import io.headwater.cosmos.config.CosmosConfig;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.cosmos.value.CosmosRow;
import io.headwater.cosmos.value.FeedItem;
import io.headwater.model.Change;
import io.headwater.model.Operation;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
import io.headwater.record.config.RecordConfig;
import io.headwater.spi.layout.PeerFormat;
import io.headwater.spi.layout.PeerLayout;
import io.headwater.spi.layout.PeerRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** The item itself, or the all-versions feed's entry, under the text of one of its fields. */
public final class CosmosLayout implements PeerLayout {
    public static final String KEY = "cosmos.layout.key";

    private final CosmosConfig config;
    private final String keyField;
    private final ItemStructs structs = new ItemStructs();

    public CosmosLayout(HeadwaterConfig settings) {
        config = new CosmosConfig(settings);
        keyField = settings.text(KEY);
    }

    public static void define(ConfigDef definition) {
        new ConfigGroup(definition, "Cosmos DB's official layout")
                .text(KEY, "id", ConfigDef.Importance.LOW, "Key field")
                .doc("The top-level field whose text is a record's key. If this is empty, so is every key.");
    }

    /** The latest-version feed's records have no delete, and those of the all-versions feed no key. */
    @Override
    public boolean replays() {
        return false;
    }

    @Override
    public Map<String, String> variant() {
        return Map.of(KEY, keyField, CosmosConfig.FEED, config.feed().name());
    }

    @Override
    public List<ConfigProblem> problems() {
        ConfigProblems problems = new ConfigProblems();
        problems.addIf(
                !config.deleteMarks().isEmpty(),
                CosmosConfig.DELETE_WHEN,
                "record.layout=official sends a marked item as it is. Remove one of the two.");
        problems.addIf(
                config.feed() == FeedMode.LATEST
                        && config.settings().operations().contains(Operation.DELETE),
                HeadwaterConfig.OPERATIONS,
                "On the latest-version feed, record.layout=official has no record for a delete, so deleted items"
                        + " would stay in the topic. To do without deletes, set operations=create,update. Or set"
                        + " cosmos.feed=all-versions, or remove record.layout.");
        return problems.list();
    }

    @Override
    public PeerFormat format(Table table, String topic) {
        boolean latest = config.feed() == FeedMode.LATEST;
        if (latest
                && !keyField.isEmpty()
                && new RecordConfig(config.settings()).filter(table).hides(List.of(keyField))) {
            throw SourceException.fatal("The field " + keyField + " is the key of " + table + ", so it cannot be"
                    + " hidden. Change " + KEY + ", or the field rules.");
        }
        return (change, keySpelling, records) -> {
            Tree.Fields tree = (Tree.Fields)
                    Objects.requireNonNull(Tree.of(latest ? Objects.requireNonNull(change.after()) : entry(change)));
            SchemaAndValue value = structs.of(tree);
            records.add(new PeerRecord(Schema.STRING_SCHEMA, key(tree), value.schema(), value.value()));
        };
    }

    /** Of the feed's own entry, only the metadata is taken, and which parts it has: the field rules hold for the rest. */
    private static Value entry(Change change) {
        FeedItem item = (FeedItem) Objects.requireNonNull(change.origin().event());
        List<Object> parts = new ArrayList<>();
        if (item.current().isGiven()) {
            parts.addAll(List.of("current", orEmpty(change.after())));
        }
        parts.addAll(List.of(
                "metadata",
                item.metadata().isMissingNode()
                        ? Tree.object("lsn", item.lsn(), "crts", item.commitSeconds(), "operationType", "create")
                        : new CosmosRow(item.metadata())));
        if (item.previous().isGiven()) {
            parts.addAll(List.of("previous", orEmpty(change.before())));
        }
        return Tree.object(parts.toArray());
    }

    private static Value orEmpty(@Nullable Value state) {
        return state == null ? Tree.object() : state;
    }

    /** Empty for a field that is missing, an object or a list. */
    private String key(Tree.Fields value) {
        int index = keyField.isEmpty() ? -1 : value.names().lastIndexOf(keyField);
        Object node = index < 0 ? "" : value.values().get(index);
        if (node instanceof Tree.Fields || node instanceof Tree.Items) {
            return "";
        }
        return node instanceof Double fraction ? fraction.toString() : ItemStructs.text(node);
    }
}
