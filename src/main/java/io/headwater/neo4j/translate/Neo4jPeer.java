package io.headwater.neo4j.translate;

import io.headwater.config.ReconcileConfig;
import io.headwater.neo4j.Neo4jSourceConnector;
import io.headwater.neo4j.layout.Neo4jLayoutConfig;
import io.headwater.translate.Peer;
import io.headwater.translate.Translation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Neo4j's own connector. Each of its topics becomes a table of that name. */
public final class Neo4jPeer extends Peer {
    static final String TOPIC = "neo4j.cdc.topic.";

    private static final Pattern PATTERNS =
            Pattern.compile("neo4j\\.cdc\\.topic\\.([\\w.-]+)\\.patterns(\\.0\\.pattern)?");
    private static final String AUTHENTICATION = "neo4j.authentication.";
    private static final String SECURITY = "neo4j.security.";

    public Neo4jPeer() {
        super("org.neo4j.connectors.kafka.source.Neo4jConnector", new Neo4jSourceConnector(), Neo4jPeer::standIn);
    }

    private static @Nullable String standIn(String setting) {
        return switch (setting) {
            case "neo4j.uri" -> "neo4j://localhost";
            case "start.position" -> "A".repeat(44);
            default -> setting.matches("neo4j\\.select\\.(?!.*\\.(users|metadata)$).*") ? "()" : null;
        };
    }

    @Override
    public void translate(Translation config) {
        config.set("record.layout", "official");
        config.set("topic.prefix", config.prefixFromName());
        config.set("topic.template", "${table}");
        connection(config);
        if (!config.choice("neo4j.source-strategy", "QUERY", "CDC").equals("CDC")) {
            config.refuse(
                    "neo4j.source-strategy",
                    "Only CDC can be carried over. In place of a query, see neo4j.select.<table> and neo4j.feed=none.");
        }
        config.set(
                Neo4jLayoutConfig.PAYLOAD,
                Translation.spelling(config.choice("neo4j.payload-mode", "EXTENDED", "COMPACT")));
        topics(config);
        String start = config.choice("neo4j.start-from", "NOW", "EARLIEST", "USER_PROVIDED");
        Optional<String> position = config.take("neo4j.start-from.value");
        config.set("start.from", start.equals("USER_PROVIDED") ? "position" : Translation.spelling(start));
        position.filter(any -> start.equals("USER_PROVIDED")).ifPresent(id -> config.set("start.position", id));
        // A new connector has no stored offset to ignore.
        config.take("neo4j.ignore-stored-offset");
    }

    private static void connection(Translation config) {
        config.take("neo4j.database").ifPresent(database -> config.set("neo4j.database", database));
        // The peer ignores the secrets that its way of signing in does not use, and we refuse them.
        String type = config.choice(AUTHENTICATION + "type", "BASIC", "BEARER", "KERBEROS", "NONE");
        for (String secret : List.of("basic.password", "bearer.token", "kerberos.ticket")) {
            if (!secret.startsWith(Translation.spelling(type))) {
                config.take(AUTHENTICATION + secret);
            }
        }
        String uri = config.take("neo4j.uri").orElse("");
        if (uri.contains(",")) {
            config.note("Only the first address of neo4j.uri is used. With neo4j://, it tells the cluster's others.");
            uri = uri.substring(0, uri.indexOf(',')).strip();
        }
        String trust = config.choice(
                SECURITY + "trust-strategy",
                "TRUST_SYSTEM_CA_SIGNED_CERTIFICATES",
                "TRUST_CUSTOM_CA_SIGNED_CERTIFICATES",
                "TRUST_ALL_CERTIFICATES");
        Optional<String> encrypted =
                config.take(SECURITY + "encrypted").filter(text -> !text.equalsIgnoreCase("false"));
        Optional<String> authorities = config.take(SECURITY + "cert-files");
        if (encrypted.isPresent() && !uri.matches("(?i)(neo4j|bolt)\\+.*")) {
            if (!encrypted.get().equalsIgnoreCase("true") || !uri.matches("(?i)(neo4j|bolt)://.*")) {
                config.refuse(
                        SECURITY + "encrypted", "It or the URI is a placeholder. Give the URI the scheme neo4j+s.");
            }
            uri = uri.replaceFirst("://", trust.equals("TRUST_ALL_CERTIFICATES") ? "+ssc://" : "+s://");
            if (trust.startsWith("TRUST_CUSTOM") && authorities.isPresent()) {
                if (authorities.get().contains(",")) {
                    config.refuse(SECURITY + "cert-files", "Join the files into one, for neo4j.tls.ca.file.");
                }
                config.set("neo4j.tls.ca.file", authorities.get());
            }
        }
        config.set("neo4j.uri", uri);
    }

    private static void topics(Translation config) {
        TreeSet<String> topics = new TreeSet<>();
        config.untaken().stream()
                .filter(name -> !config.peek(name).isBlank())
                .map(PATTERNS::matcher)
                .filter(Matcher::matches)
                .forEach(name -> topics.add(name.group(1)));
        if (topics.isEmpty()) {
            config.refuse(TOPIC + "<topic>.patterns", "There is none, and without one the whole graph would be sent.");
        }
        List<String> keys = new ArrayList<>();
        List<String> values = new ArrayList<>();
        for (String topic : topics) {
            String key =
                    config.choice(TOPIC + topic + ".key-strategy", "WHOLE_VALUE", "ELEMENT_ID", "ENTITY_KEYS", "SKIP");
            String value = config.choice(TOPIC + topic + ".value-strategy", "CHANGE_EVENT", "ENTITY_EVENT");
            for (String table : new TopicSelectors(config, topic).translate()) {
                keys.add(table + ":" + Translation.spelling(key));
                values.add(table + ":" + Translation.spelling(value));
            }
        }
        if (keys.stream().allMatch(key -> key.endsWith(":element-id"))) {
            config.set(ReconcileConfig.ON_STALE_ROWS, "keep");
            config.note(
                    "A repair's DELETE has only an element id, which Neo4j's sink cannot always apply, so"
                            + " on.stale.rows=keep turns repairs off. Remove it if the topics' readers go by the record's key.");
        }
        config.set(Neo4jLayoutConfig.KEY, String.join(",", keys));
        config.set(Neo4jLayoutConfig.VALUE, String.join(",", values));
    }
}
