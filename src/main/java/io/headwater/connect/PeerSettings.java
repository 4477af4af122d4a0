package io.headwater.connect;

import io.headwater.config.ConfigProblem;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The settings of MongoDB's, Debezium's, Microsoft's and Neo4j's connectors. Ignoring one could publish what it hid, so
 * each is refused, with the setting that takes its place.
 */
final class PeerSettings {
    /** @param ours candidates, of which a connector names those that it has */
    private record Counterpart(Pattern theirs, List<String> ours) {}

    private static final String TABLES = "mongodb.include mongodb.exclude cosmos.include cosmos.exclude neo4j.database";
    private static final String CONNECTION = "mongodb.uri cosmos.endpoint neo4j.uri";
    private static final String SELECT = "neo4j.select.<table>";

    /** The first match counts. Names are in lower case, with dots for dashes and underscores. */
    private static final List<Counterpart> COUNTERPARTS = List.of(
            // What is captured.
            use("database|collection|capture.(scope|target)|filters.match.mode", TABLES),
            use("(database|collection|table).((in|ex)clude.list|whitelist|blacklist)", TABLES),
            use("(startup.mode.)?copy.existing.namespace.regex", TABLES),
            use(
                    "pipeline|cursor.pipeline(.order)?|(startup.mode.)?copy.existing.pipeline",
                    "mongodb.pipeline fields.exclude"),
            use("snapshot.collection.filter.overrides(..*)?|field.renames", "mongodb.pipeline fields.exclude"),
            use("(field|column).((in|ex)clude.list|whitelist|blacklist)", "fields.exclude fields.include"),
            use("column.(mask|truncate)..*|custom.sanitize.pattern", "fields.mask"),
            use("skipped.operations", "operations"),
            // What records look like.
            use("tombstones.on.delete|publish.full.document.only(..*)?", "record.shape operations"),
            use("change.stream.full.document(..*)?|capture.mode(..*)?", "updates on.image.missing"),
            use("change.stream.document.key.as.key|output.(format|schema).key|message.key.columns", "key.fields"),
            use("output.schema.value", "schema.types"),
            use("output..*|json.serialization.mode|neo4j.payload.mode", "record.format"),
            use("provide.transaction.metadata|transaction.metadata.factory|topic.transaction", "record.transactions"),
            use("topic.(mapper|separator|suffix|namespace.map|naming.strategy|delimiter)", "topic.template"),
            use("mongodb.name", "topic.prefix"),
            use("cursor.oversize..*", "on.oversize"),
            // Where to start, and snapshots.
            use("startup.mode.timestamp..*|capture.start.op.time", "start.time"),
            use("(startup.mode.)?copy.existing.max.threads|(legacy.)?snapshot.max.threads(..*)?", "snapshot.threads"),
            use("(startup.mode.)?copy.existing.queue.size|max.queue.size(..*)?", "queue.max.bytes"),
            use("startup.mode|copy.existing|snapshot.mode(..*)?|neo4j.(start.from|ignore.stored.offset)", "start.from"),
            use("neo4j.start.from.value", "start.position"),
            use("snapshot.fetch.size|incremental.snapshot.chunk.size", "snapshot.chunk.rows"),
            use("signal..*|incremental.snapshot..*|snapshot.include.collection.list", "snapshot.again"),
            // Running.
            use("(poll.|max.|neo4j.)?(max.)?batch.size|query.fetch.size", "queue.max.bytes"),
            use("poll.(await.time|interval).ms|cursor.max.await.time.ms|neo4j.(cdc|query).poll..*", "poll.interval"),
            use(
                    "heartbeat.(interval.ms|topic.name|topics.prefix|action.query)|topic.heartbeat..*",
                    "heartbeat.interval"),
            use("errors.max.retries|retriable..*|connect.(backoff|max)..*|neo4j.max.retry.time", "retry.timeout"),
            use("(connection|mongodb).ssl.truststore.*", "mongodb.tls.truststore.file mongodb.tls.truststore.password"),
            use("(connection|mongodb).ssl.keystore.*", "mongodb.tls.keystore.file mongodb.tls.keystore.password"),
            use("connection.(uri|ssl..*)|server.api..*|mongo.custom.auth..*|mongodbaws..*", CONNECTION),
            use("mongodb.(connection..*|hosts|user|password|auth.*|ssl..*|.*timeout.ms|heartbeat..*)", CONNECTION),
            // Cosmos DB: versions 2 and 1.
            cosmos("account.endpoint|connection.endpoint", "cosmos.endpoint"),
            cosmos("account.key|master.key", "cosmos.key"),
            cosmos("account.tenantid", "cosmos.tenant.id"),
            cosmos("auth.aad.clientid", "cosmos.client.id"),
            cosmos("auth.aad.clientsecret", "cosmos.client.secret"),
            cosmos("auth..*", "cosmos.auth"),
            cosmos("mode.gateway|connection.gateway.enabled", "cosmos.connection"),
            cosmos("preferredregion.*", "cosmos.regions"),
            cosmos("source.database.name|databasename", "cosmos.database"),
            cosmos("(source.)?containers.topicmap", "cosmos.include topic.template"),
            cosmos("source.containers..*", "cosmos.include"),
            cosmos("source.changefeed.startfrom|offset.uselatest", "start.from"),
            cosmos("source.changefeed.mode", "cosmos.feed"),
            cosmos("source.changefeed.maxitemcounthint|task.(batch|buffer).size", "queue.max.bytes"),
            cosmos("task.poll.interval", "poll.interval"),
            cosmos("source.metadata.poll.delay.ms", "discovery.interval"),
            cosmos("(source.)?messagekey..*", "key.fields"),
            cosmos("throughputcontrol..*", "cosmos.max.ru.per.second"),
            cosmos(".*", ""),
            use("credentials.provider.class", "cosmos.auth"),
            // Neo4j.
            use("neo4j.authentication.bearer..*", "neo4j.bearer.token"),
            use("neo4j.authentication.kerberos..*", "neo4j.kerberos.ticket"),
            use("neo4j.authentication..*", "neo4j.username neo4j.password"),
            use("neo4j.security..*", "neo4j.uri neo4j.tls.ca.file"),
            use("neo4j.cdc.topic..*.key.strategy", "key.fields"),
            use("neo4j.cdc.topic..*.value.strategy", "record.shape"),
            use("neo4j.(cdc.topic..*|query(..*)?|source.strategy)", SELECT),
            // Nothing takes the place of these.
            use("neo4j.(cdc..*|pool..*|connection.timeout)|collation|provider|offset.partition.name", ""),
            use("(startup.mode.)?copy.existing..*|change.stream..*|mongo.errors..*|errors.deadletterqueue..*", ""),
            use("(notification|openlineage|guardrail|sourceinfo|internal|event|streaming|statistics)..*", ""),
            use("converters|post.processors|custom.metric.tags|extended.headers.enabled|topic.cache.size", ""),
            use("(schema|field).name.adjustment.mode|(executor.shutdown|connection.validation).timeout.ms", ""),
            use("snapshot.(delay.ms|(locking|query).mode.*)|mongodb.poll.interval..*|source.struct.version", ""));

    private PeerSettings() {}

    /** In {@code theirs} a dot stands for itself, but {@code .*} for any text. */
    private static Counterpart use(String theirs, String ours) {
        return new Counterpart(Pattern.compile(theirs.replaceAll("\\.(?!\\*)", "\\\\.")), List.of(ours.split(" ", -1)));
    }

    private static Counterpart cosmos(String theirs, String ours) {
        return use("((azure|connect).cosmos|kafka.connect.cosmos).(" + theirs + ")", ours);
    }

    static List<ConfigProblem> among(Set<String> given, Set<String> known) {
        List<ConfigProblem> problems = new ArrayList<>();
        given.stream()
                .filter(name -> !known.contains(name))
                .sorted()
                .forEach(name -> problem(name, known).ifPresent(problems::add));
        return problems;
    }

    static Optional<ConfigProblem> problem(String name, Set<String> known) {
        String clean = name.strip().toLowerCase(Locale.ROOT).replaceAll("[_-]", ".");
        return COUNTERPARTS.stream()
                .filter(counterpart -> counterpart.theirs.matcher(clean).matches())
                .findFirst()
                .map(counterpart -> counterpart.ours.stream()
                        .filter(ours -> known.contains(ours) || (ours.equals(SELECT) && known.contains("neo4j.uri")))
                        .toList())
                .map(ours -> new ConfigProblem(
                        name,
                        "There is no such setting: it is another connector's, and would be ignored. "
                                + (ours.isEmpty()
                                        ? "This connector has nothing in its place, so remove it."
                                        : "Use " + String.join(" or ", ours) + ".")));
    }
}
