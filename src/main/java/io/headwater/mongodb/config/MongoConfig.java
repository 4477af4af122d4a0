package io.headwater.mongodb.config;

import io.headwater.config.ConfigGroup;
import io.headwater.config.ConfigProblem;
import io.headwater.config.ConfigProblems;
import io.headwater.config.Globs;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ParsingValidator;
import io.headwater.config.TableMatcher;
import io.headwater.model.Table;
import io.headwater.mongodb.position.MongoSplitId;
import io.headwater.mongodb.position.Namespaces;
import io.headwater.mongodb.value.LegacyUuids;
import io.headwater.record.config.RecordConfig;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.jspecify.annotations.Nullable;

/** The {@code mongodb.*} settings, and what the shared ones mean for MongoDB. */
public final class MongoConfig {
    public static final String URI = "mongodb.uri";
    static final String USERNAME = "mongodb.username";
    static final String PASSWORD = "mongodb.password";
    public static final String INCLUDE = "mongodb.include";
    static final String EXCLUDE = "mongodb.exclude";
    public static final String PIPELINE = "mongodb.pipeline";
    public static final String LEGACY_UUIDS = "mongodb.uuid.legacy";
    static final String STREAMS = "mongodb.streams";
    public static final String SPLITS = "mongodb.splits";

    private static final ParsingValidator NAMESPACES =
            new ParsingValidator("globs over database.collection", TableMatcher::requireDatabase);

    public final HeadwaterConfig shared;
    public final MongoUri uri;
    public final MongoTlsConfig tls;
    public final RecordConfig records;
    public final MongoLayoutConfig layout;
    public final Namespaces namespaces;
    public final UserPipeline pipeline;
    public final LegacyUuids legacyUuids;
    public final @Nullable DividedCollection divided;

    public MongoConfig(HeadwaterConfig shared) {
        this.shared = shared;
        this.uri = new MongoUri(MongoUri.withUser(shared.secret(URI), shared.text(USERNAME), shared.secret(PASSWORD)));
        this.tls = new MongoTlsConfig(shared, uri);
        this.records = new RecordConfig(shared);
        this.layout = new MongoLayoutConfig(shared);
        this.namespaces = new Namespaces(Globs.parse(shared.text(INCLUDE)), Globs.parse(shared.text(EXCLUDE)));
        this.pipeline = UserPipeline.parse(shared.text(PIPELINE));
        this.legacyUuids = shared.choice(LEGACY_UUIDS, LegacyUuids.class);
        this.divided = DividedCollection.parse(shared.text(SPLITS)).orElse(null);
    }

    public static void define(ConfigDef definition) {
        new ConfigGroup(definition, "MongoDB")
                .password(URI, ConfigDef.NO_DEFAULT_VALUE, Importance.HIGH, "Connection string")
                .valid(ConfigDef.LambdaValidator.with(MongoUri::check, () -> "a connection string"))
                .doc(
                        "The replica set or sharded cluster, as `mongodb://` or `mongodb+srv://`. Its options, such as `tls`, `tlsCAFile` and `readPreference`, are honoured, and unknown ones are refused.")
                .text(USERNAME, "", Importance.MEDIUM, "User")
                .doc("The user, in place of one in `mongodb.uri`.")
                .password(PASSWORD, "", Importance.MEDIUM, "Password")
                .doc("That user's password. It needs no percent-encoding.")
                .text(INCLUDE, "", Importance.HIGH, "Collections")
                .valid(NAMESPACES)
                .doc("The collections to capture, such as `shop.orders, crm.*`. All user collections by default.")
                .text(EXCLUDE, "", Importance.MEDIUM, "Excluded collections")
                .valid(NAMESPACES)
                .doc("Collections to leave out, even if they are included.")
                .text(PIPELINE, "", Importance.LOW, "Pipeline")
                .valid(new ParsingValidator("a JSON list of stages", UserPipeline::parse))
                .doc(
                        "Stages for the server to run on change events: `$match`, and `$project`, `$unset`, `$set` or `$addFields` within `fullDocument`. They hold for snapshot rows, looked-up documents and pre-images too. A document that stops matching is deleted from its topic.")
                .choice(LEGACY_UUIDS, LegacyUuids.BYTES, Importance.LOW, "Legacy UUIDs")
                .doc(
                        "The driver that wrote the UUIDs of binary subtype 3, each in a byte order of its own. They are then sent as standard UUIDs are. `bytes` leaves them binary.")
                .integer(STREAMS, 1, Importance.LOW, "Change streams")
                .valid(ConfigDef.Range.between(1, MongoSplitId.MAX_STREAMS))
                .doc(
                        "How many change streams the collections are assigned to, and so how many tasks can work. Each stream scans the whole oplog.")
                .text(SPLITS, "", Importance.LOW, "Divided collection")
                .valid(new ParsingValidator("database.collection:number", DividedCollection::parse))
                .doc(
                        "Divides one collection among up to 64 change streams, and so among tasks, as in `shop.orders:4`. The other collections are assigned to the same streams. Needs `record.format=json` or `schema.frozen=true`.");
        MongoTlsConfig.define(definition);
        MongoLayoutConfig.define(definition);
    }

    /** Only some mechanisms, which the connection string names, do without a password. */
    public void checkUser(ConfigProblems problems) {
        boolean user = !shared.text(USERNAME).isEmpty();
        boolean password = !shared.secret(PASSWORD).isEmpty();
        problems.addIf(
                user != password && (password || uri.option("authMechanism").isEmpty()),
                user ? PASSWORD : USERNAME,
                "Give both " + USERNAME + " and " + PASSWORD + ", or neither.");
    }

    public int streams() {
        return shared.getInt(STREAMS);
    }

    public List<MongoSplitId> splitIds() {
        return (divided == null ? MongoSplitId.all(streams(), null) : MongoSplitId.all(divided.parts(), dividedName()))
                .toList();
    }

    /** A part is taken to be one of the collection that these settings divide. */
    public MongoSplitId splitId(String id) {
        return MongoSplitId.parse(id).dividing(dividedName());
    }

    public @Nullable String dividedName() {
        return divided == null ? null : divided.table().qualifiedName();
    }

    /** The problem, if the pipeline alters a shard key. That key is part of a document's identity. */
    public Optional<ConfigProblem> shardKeyProblem(Table table, Collection<String> shardKey) {
        return shardKey.stream()
                .filter(pipeline::alters)
                .findFirst()
                .map(path -> new ConfigProblem(
                        PIPELINE,
                        "mongodb.pipeline drops or changes " + path + ", which is part of the shard key of " + table
                                + " and so of its records' keys. Have the stages keep that field as it is."));
    }

    /** Whether an update's changed paths are read. They would show what a stage on {@code fullDocument} hides. */
    public boolean readsChangedPaths() {
        return shared.updates().hasChanges() || (layout.describesUpdates() && !pipeline.readsDocument());
    }

    /** Whether an update needs its document: to send it, or to take the record's key from it. */
    public boolean needsDocument(Table table) {
        return shared.updates().hasRow() || keysOutsideId(table);
    }

    /** Whether a rule hides fields in some tables only, so that it matters under which name a document is read. */
    public boolean hidesFieldsByTable() {
        return records.filters().rules().ofSomeTables().findAny().isPresent();
    }

    public boolean keysOutsideId(Table table) {
        return records.keyFields(table).stream().anyMatch(path -> !path.get(0).equals("_id"));
    }
}
