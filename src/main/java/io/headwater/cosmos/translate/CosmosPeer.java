package io.headwater.cosmos.translate;

import io.headwater.cosmos.CosmosDbSourceConnector;
import io.headwater.cosmos.layout.CosmosLayout;
import io.headwater.translate.Peer;
import io.headwater.translate.Translation;
import io.headwater.translate.Untranslatable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Version 2 of Microsoft's connector. */
public final class CosmosPeer extends Peer {
    private static final String ACCOUNT = "azure.cosmos.";
    private static final String SOURCE = ACCOUNT + "source.";
    private static final Map<String, String> STAND_INS = Map.of(
            "cosmos.endpoint", "https://localhost",
            "cosmos.database", "database",
            "cosmos.key", "AAAA",
            "cosmos.tenant.id", "tenant",
            "cosmos.client.id", "client",
            "cosmos.client.secret", "secret");

    public CosmosPeer() {
        super("com.azure.cosmos.kafka.connect.CosmosSourceConnector", new CosmosDbSourceConnector(), STAND_INS::get);
    }

    @Override
    public void translate(Translation config) {
        config.set("record.layout", "official");
        config.set("topic.prefix", config.prefixFromName());
        connection(config);
        containers(config);
        if (config.choice(SOURCE + "changeFeed.mode", "LatestVersion", "AllVersionsAndDeletes")
                .equals("LatestVersion")) {
            config.set("operations", "create,update");
        } else {
            config.set("cosmos.feed", "all-versions");
        }
        String start =
                config.read(SOURCE + "changeFeed.startFrom", text -> text).orElse("Beginning");
        if (start.equalsIgnoreCase("Beginning")) {
            config.set("start.from", "snapshot");
        } else {
            config.set("start.from", start.equalsIgnoreCase("Now") ? "now" : "time");
            if (!start.equalsIgnoreCase("Now")) {
                config.set("start.time", start);
            }
            config.note("Offsets name only the partitions that have had a record. With them, any other is read from its"
                    + " beginning, or stops the task on the all-versions feed.");
        }
        Optional<String> keyField = config.take(SOURCE + "messageKey.field");
        if (config.flag(SOURCE + "messageKey.enabled", true)) {
            keyField.ifPresent(field -> config.set(CosmosLayout.KEY, field));
        } else {
            config.set(CosmosLayout.KEY, "");
        }
    }

    private static void connection(Translation config) {
        // The peer ignores the secret that its way of signing in does not use, and we refuse it.
        if (config.choice(ACCOUNT + "auth.type", "MasterKey", "ServicePrincipal")
                .equals("MasterKey")) {
            config.take(ACCOUNT + "auth.aad.clientSecret");
        } else {
            config.set("cosmos.auth", "service-principal");
            config.take(ACCOUNT + "account.key");
        }
        config.choice(ACCOUNT + "account.environment", "Azure");
        // Its default is direct mode. Ours needs only a port that direct mode needs too.
        config.unlessDefault(ACCOUNT + "mode.gateway", true, "cosmos.connection", "direct");
        config.take(ACCOUNT + "preferredRegionList")
                .or(() -> config.take(ACCOUNT + "preferredRegionsList"))
                .ifPresent(regions -> config.set("cosmos.regions", String.join(",", list(regions))));
        Optional<String> units = config.take(ACCOUNT + "throughputControl.targetThroughput");
        if (config.flag(ACCOUNT + "throughputControl.enabled", false)) {
            units.filter(text -> !text.startsWith("-")).ifPresent(text -> config.set("cosmos.max.ru.per.second", text));
        }
    }

    private static void containers(Translation config) {
        List<String> included =
                list(config.take(SOURCE + "containers.includedList").orElse(""));
        if (!config.flag(SOURCE + "containers.includeAll", false)) {
            if (included.isEmpty()) {
                config.giveBack(SOURCE + "containers.includedList", "It names no container.");
            }
            config.set(
                    "cosmos.include",
                    String.join(",", included.stream().map(Translation::glob).toList()));
        } else if (config.peek(SOURCE + "metadata.storage.type").strip().equalsIgnoreCase("Cosmos")) {
            config.take(SOURCE + "metadata.storage.name")
                    .ifPresent(name -> config.set("cosmos.exclude", Translation.glob(name)));
        }
        Map<String, String> topics = config.read(SOURCE + "containers.topicMap", CosmosPeer::topicMap)
                .orElse(Map.of());
        if (topics.isEmpty()) {
            config.set("topic.template", "${table}");
            return;
        }
        // No final topic has this form, so a record is routed once, also where two containers swap their names.
        String interim = "headwater-unrouted.";
        config.set("topic.template", interim + "${table}");
        topics.forEach((container, topic) ->
                config.route(Pattern.quote(interim + container.replaceAll("[^\\w.-]", "_")), topic));
        config.route(Pattern.quote(interim) + "(.*)", "$1");
    }

    /** Topics by container, where the two differ. */
    private static Map<String, String> topicMap(String text) {
        Map<String, String> topics = new LinkedHashMap<>();
        for (String entry : list(text)) {
            String[] pair = entry.split("#", -1);
            if (pair.length != 2) {
                throw new Untranslatable("An entry is not <topic>#<container>.");
            }
            topics.put(pair[1].strip(), pair[0].strip());
        }
        topics.entrySet().removeIf(entry -> entry.getKey().equals(entry.getValue()));
        return topics;
    }

    /** The peer takes its lists with or without brackets. */
    private static List<String> list(String text) {
        return Translation.items(text.replaceAll("^\\[|]$", ""));
    }
}
