package io.headwater.connect.validation;

import io.headwater.config.ConfigProblem;
import io.headwater.spi.DatabaseType;
import io.headwater.spi.optional.ConfigValidation;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The settings of MongoDB's, Debezium's, Microsoft's and Neo4j's connectors. Ignoring one could publish what it hid, so
 * each is refused, with the setting that takes its place. The config translator reads the same table.
 */
public final class PeerSettings {
    /** What a setting does, and so what is lost with it. */
    public enum SettingRole {
        /** It can keep data from the topics. */
        HIDES,
        /** It changes topics, keys or values. */
        SHAPES,
        /** It changes only how the connector connects and runs. */
        RUNS,
        /** Ours takes the same value. */
        SAME
    }

    /** A family of their settings. {@code ours} are candidates, of which a connector names those that it has. */
    public record Counterpart(Pattern theirs, SettingRole role, List<String> ours) {
        public List<String> among(DatabaseType type) {
            Set<String> known = ConnectorConfigs.definition(type).names();
            return ours.stream()
                    .filter(name ->
                            known.contains(name) || (type instanceof ConfigValidation own && own.acceptsSetting(name)))
                    .toList();
        }
    }

    private static final String TABLES = "mongodb.include mongodb.exclude cosmos.include cosmos.exclude neo4j.database";
    private static final String CONNECTION = "mongodb.uri cosmos.endpoint neo4j.uri";
    private static final String SELECT = "neo4j.select.<table>";
    private static final String COSMOS = "((azure|connect).cosmos|kafka.connect.cosmos).";

    /** The first match counts. Names are in lower case, with dots for dashes and underscores. */
    private static final List<Counterpart> COUNTERPARTS = List.of(
            // What is captured.
            hides("database|collection|capture.(scope|target)|filters.match.mode", TABLES),
            hides("(database|collection|table).((in|ex)clude.list|whitelist|blacklist)", TABLES),
            hides("(startup.mode.)?copy.existing.namespace.regex", TABLES),
            hides(
                    "pipeline|cursor.pipeline(.order)?|(startup.mode.)?copy.existing.pipeline",
                    "mongodb.pipeline fields.exclude"),
            hides("snapshot.collection.filter.overrides(..*)?", "mongodb.pipeline fields.exclude"),
            // A later transform may hide a field by its new name.
            hides("field.renames", "mongodb.pipeline fields.exclude"),
            hides("(field|column).((in|ex)clude.list|whitelist|blacklist)", "fields.exclude fields.include"),
            hides("column.(mask|truncate)..*", "fields.mask"),
            hides("skipped.operations", "operations"),
            hides("collation|converters|post.processors", ""),
            // What records look like.
            shapes("tombstones.on.delete|publish.full.document.only(..*)?", "record.shape operations"),
            hides("change.stream.full.document(..*)?|capture.mode(..*)?", "updates on.image.missing"),
            shapes("change.stream.document.key.as.key|output.(format|schema).key|message.key.columns", "key.fields"),
            hides("output.schema.value", "schema.types"),
            shapes("output..*|json.serialization.mode|neo4j.payload.mode", "record.format"),
            shapes(
                    "provide.transaction.metadata|transaction.metadata.factory|topic.transaction",
                    "record.transactions"),
            // A class of the user's own can send a record nowhere.
            hides("topic.mapper", "topic.template"),
            shapes("topic.(separator|suffix|namespace.map|naming.strategy|delimiter)", "topic.template"),
            same("mongodb.name", "topic.prefix"),
            hides("cursor.oversize..*", "on.oversize"),
            shapes("change.stream.show.expanded.events|extended.headers.enabled|sourceinfo.struct.maker", ""),
            shapes("(schema|field).name.adjustment.mode|source.struct.version", ""),
            // Where to start, and snapshots.
            hides("startup.mode.timestamp..*|capture.start.op.time", "start.time"),
            runs("(startup.mode.)?copy.existing.max.threads|(legacy.)?snapshot.max.threads(..*)?", "snapshot.threads"),
            runs("(startup.mode.)?copy.existing.queue.size|max.queue.size(..*)?", "queue.max.bytes"),
            runs("snapshot.mode..*", "start.from"),
            hides("startup.mode|copy.existing|snapshot.mode|neo4j.(start.from|ignore.stored.offset)", "start.from"),
            hides("neo4j.start.from.value", "start.position"),
            runs("snapshot.fetch.size|incremental.snapshot.chunk.size", "snapshot.chunk.rows"),
            hides("snapshot.include.collection.list", "snapshot.again"),
            runs("signal..*|incremental.snapshot..*", "snapshot.again"),
            // Running.
            runs("(poll.|max.|neo4j.)?(max.)?batch.size|query.fetch.size", "queue.max.bytes"),
            runs("poll.(await.time|interval).ms|cursor.max.await.time.ms|neo4j.(cdc|query).poll..*", "poll.interval"),
            runs(
                    "heartbeat.(interval.ms|topic.name|topics.prefix|action.query)|topic.heartbeat..*",
                    "heartbeat.interval"),
            runs("errors.max.retries|retriable..*|connect.(backoff|max)..*|neo4j.max.retry.time", "retry.timeout"),
            same("(connection|mongodb).ssl.truststore", "mongodb.tls.truststore.file"),
            same("(connection|mongodb).ssl.truststore(.)?password", "mongodb.tls.truststore.password"),
            same("(connection|mongodb).ssl.keystore", "mongodb.tls.keystore.file"),
            same("(connection|mongodb).ssl.keystore(.)?password", "mongodb.tls.keystore.password"),
            same("connection.uri|mongodb.connection.string", "mongodb.uri"),
            same("mongodb.user", "mongodb.username"),
            same("mongodb.password", "mongodb.password"),
            runs("connection.ssl..*|server.api..*|mongo.custom.auth..*|mongodbaws..*", CONNECTION),
            runs("mongodb.(connection..*|hosts|auth.*|ssl..*|.*timeout.ms|heartbeat..*)", CONNECTION),
            // Cosmos DB: versions 2 and 1.
            same(COSMOS + "(account.endpoint|connection.endpoint)", "cosmos.endpoint"),
            same(COSMOS + "(account.key|master.key)", "cosmos.key"),
            same(COSMOS + "account.tenantid", "cosmos.tenant.id"),
            same(COSMOS + "auth.aad.clientid", "cosmos.client.id"),
            same(COSMOS + "auth.aad.clientsecret", "cosmos.client.secret"),
            runs(COSMOS + "auth..*|credentials.provider.class", "cosmos.auth"),
            runs(COSMOS + "(mode.gateway|connection.gateway.enabled)", "cosmos.connection"),
            runs(COSMOS + "preferredregion.*", "cosmos.regions"),
            same(COSMOS + "(source.database.name|databasename)", "cosmos.database"),
            hides(COSMOS + "(source.)?containers.topicmap", "cosmos.include topic.template"),
            hides(COSMOS + "source.containers..*", "cosmos.include"),
            hides(COSMOS + "(source.changefeed.startfrom|offset.uselatest)", "start.from"),
            hides(COSMOS + "source.changefeed.mode", "cosmos.feed"),
            runs(COSMOS + "(source.changefeed.maxitemcount(hint)?|task.(batch|buffer).size)", "queue.max.bytes"),
            runs(COSMOS + "task.poll.interval", "poll.interval"),
            runs(COSMOS + "source.metadata.poll.delay.ms", "discovery.interval"),
            shapes(COSMOS + "(source.)?messagekey..*", "key.fields"),
            runs(COSMOS + "throughputcontrol..*", "cosmos.max.ru.per.second"),
            runs(COSMOS + "(account.environment|application(.)?name|source.metadata.storage..*)", ""),
            // Neo4j.
            same("neo4j.authentication.bearer.token", "neo4j.bearer.token"),
            same("neo4j.authentication.kerberos.ticket", "neo4j.kerberos.ticket"),
            same("neo4j.authentication.basic.username", "neo4j.username"),
            same("neo4j.authentication.basic.password", "neo4j.password"),
            runs("neo4j.authentication..*", "neo4j.username neo4j.password"),
            runs("neo4j.security..*", "neo4j.uri neo4j.tls.ca.file"),
            shapes("neo4j.cdc.topic..*.key.strategy", "key.fields"),
            hides("neo4j.cdc.topic..*.value.strategy", "record.shape"),
            hides("neo4j.(cdc.topic..*|query(..*)?|source.strategy)", SELECT),
            // Nothing takes the place of these.
            runs("neo4j.(cdc.(use.leader|metric..*)|pool..*|connection.timeout)|provider|offset.partition.name", ""),
            runs("(startup.mode.)?copy.existing.allow.disk.use|mongo.errors..*|errors.deadletterqueue..*", ""),
            runs("(notification|openlineage|guardrail|internal|event|streaming|statistics)..*", ""),
            runs("custom.(metric.tags|sanitize.pattern)|topic.cache.size", ""),
            runs("(executor.shutdown|connection.validation).timeout.ms", ""),
            runs("snapshot.(delay.ms|(locking|query).mode.*)|mongodb.poll.interval..*", ""),
            // What else these families may come to hold.
            hides(COSMOS + ".*|(neo4j.cdc|change.stream|(startup.mode.)?copy.existing|sourceinfo)..*", ""));

    private PeerSettings() {}

    private static Counterpart hides(String theirs, String ours) {
        return counterpart(theirs, SettingRole.HIDES, ours);
    }

    private static Counterpart shapes(String theirs, String ours) {
        return counterpart(theirs, SettingRole.SHAPES, ours);
    }

    private static Counterpart runs(String theirs, String ours) {
        return counterpart(theirs, SettingRole.RUNS, ours);
    }

    private static Counterpart same(String theirs, String ours) {
        return counterpart(theirs, SettingRole.SAME, ours);
    }

    /** In {@code theirs} a dot stands for itself, but {@code .*} for any text. */
    private static Counterpart counterpart(String theirs, SettingRole role, String ours) {
        return new Counterpart(
                Pattern.compile(theirs.replaceAll("\\.(?!\\*)", "\\\\.")), role, List.of(ours.split(" ", -1)));
    }

    public static Optional<Counterpart> of(String name) {
        String clean = name.strip().toLowerCase(Locale.ROOT).replaceAll("[_-]", ".");
        return COUNTERPARTS.stream()
                .filter(counterpart -> counterpart.theirs.matcher(clean).matches())
                .findFirst();
    }

    static List<ConfigProblem> among(Set<String> given, Set<String> known, DatabaseType type) {
        return given.stream()
                .filter(name -> !known.contains(name))
                .sorted()
                .flatMap(name -> problem(name, type).stream())
                .toList();
    }

    static Optional<ConfigProblem> problem(String name, DatabaseType type) {
        return of(name).map(counterpart -> counterpart.among(type))
                .map(ours -> new ConfigProblem(
                        name,
                        "There is no such setting: it is another connector's, and would be ignored. "
                                + (ours.isEmpty()
                                        ? "This connector has nothing in its place, so remove it."
                                        : "Use " + String.join(" or ", ours) + ".")));
    }
}
