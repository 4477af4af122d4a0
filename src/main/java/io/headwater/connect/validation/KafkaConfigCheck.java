package io.headwater.connect.validation;

import static io.headwater.config.ReconcileConfig.BOOTSTRAP_SERVERS;
import static io.headwater.config.ReconcileConfig.KAFKA_PREFIX;

import io.headwater.config.ConfigProblem;
import io.headwater.config.ConfigProblems;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ReconcileConfig;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.ConfigDef;

/** Finds what is wrong with the settings under {@code kafka.}, without connecting. */
record KafkaConfigCheck(HeadwaterConfig settings) {
    private static final String PROTOCOL = "security.protocol";
    private static final Pattern ADDRESS = Pattern.compile("([\\w-]+://)?\\[?[\\w.%:-]+]?:\\d{1,5}");

    /** These can fetch and run code from a directory server. Not every supported version of Kafka refuses both. */
    private static final Pattern REMOTE_LOGIN_MODULE = Pattern.compile("(Jndi|Ldap)LoginModule");

    private static final Map<String, List<String>> MECHANISMS_BY_MODULE = Map.of(
            "plain.PlainLoginModule", List.of("PLAIN"),
            "scram.ScramLoginModule", List.of("SCRAM-SHA-256", "SCRAM-SHA-512", "PLAIN"),
            "oauthbearer.OAuthBearerLoginModule", List.of("OAUTHBEARER"));

    /** Why a name under {@code kafka.} is refused, given in Kafka's own spelling. */
    static String refusalOf(String setting) {
        return ReconcileConfig.isKafkaSetting(setting)
                ? "There is no such setting. The nearest is " + setting + "."
                : "There is no such setting: kafka.* takes only bootstrap.servers, security.protocol, and the sasl.*,"
                        + " ssl.* and connection settings of a Kafka client, except sasl.kerberos.kinit.cmd. To change"
                        + " how records are written, use producer.override.*.";
    }

    /** In upper case, as in {@code SASL_SSL}. */
    static String protocolOf(Map<String, Object> connection) {
        return connection.getOrDefault(PROTOCOL, "PLAINTEXT").toString().strip().toUpperCase(Locale.ROOT);
    }

    List<ConfigProblem> problems() {
        ReconcileConfig config = new ReconcileConfig(settings);
        Map<String, Object> given = new TreeMap<>(config.kafkaConnection());
        List<?> servers = given.remove("bootstrap.servers") instanceof List<?> list ? list : List.of();
        ConfigProblems problems = new ConfigProblems();
        if (!config.readsTopics()) {
            given.values().removeIf(value -> value.toString().isBlank());
            if (!given.isEmpty()) {
                problems.add(
                        BOOTSTRAP_SERVERS,
                        KAFKA_PREFIX + given.keySet().iterator().next() + " has no effect without " + BOOTSTRAP_SERVERS
                                + ". Set that to the worker's bootstrap.servers, or remove the kafka.* settings.");
            }
            return problems.list();
        }
        problems.addIf(
                servers.isEmpty()
                        || !servers.stream()
                                .allMatch(server ->
                                        ADDRESS.matcher(server.toString()).matches()),
                BOOTSTRAP_SERVERS,
                "Give each broker as host:port, as in the worker's bootstrap.servers.");
        given.forEach((name, value) -> checkValue(name, value, problems));
        if (problems.isEmpty()) {
            checkProtocol(given, "sasl.", "SASL_SSL or SASL_PLAINTEXT", problems);
            checkProtocol(given, "ssl.", "SSL or SASL_SSL", problems);
        }
        if (problems.isEmpty()) {
            checkMechanism(given, problems);
        }
        return problems.list();
    }

    /** A client whose login module does not fit its mechanism only ever times out. */
    private static void checkMechanism(Map<String, Object> given, ConfigProblems problems) {
        String jaas = given.getOrDefault("sasl.jaas.config", "").toString().strip();
        String mechanism =
                given.getOrDefault("sasl.mechanism", "GSSAPI").toString().strip();
        MECHANISMS_BY_MODULE.forEach((module, mechanisms) -> {
            problems.addIf(
                    jaas.startsWith("org.apache.kafka.common.security." + module) && !mechanisms.contains(mechanism),
                    KAFKA_PREFIX + "sasl.mechanism",
                    "The login module in kafka.sasl.jaas.config needs " + String.join(" or ", mechanisms)
                            + ". Set that here, or use the module of " + mechanism + ".");
        });
    }

    /** Any text is a valid password, so Kafka's messages quote none. */
    private static void checkValue(String name, Object value, ConfigProblems problems) {
        ConfigDef.ConfigKey key = ConsumerConfig.configDef().configKeys().get(name);
        if (key != null) {
            new ConfigDef()
                    .define(name, key.type, ConfigDef.NO_DEFAULT_VALUE, key.validator, key.importance, "")
                    .validate(Map.of(name, value.toString()))
                    .forEach(parsed -> parsed.errorMessages().stream()
                            .findFirst()
                            .ifPresent(error -> problems.add(KAFKA_PREFIX + name, error)));
        }
        problems.addIf(
                name.equals("sasl.jaas.config")
                        && REMOTE_LOGIN_MODULE.matcher(value.toString()).find(),
                KAFKA_PREFIX + name,
                "JndiLoginModule and LdapLoginModule can run code from elsewhere, and are refused. Use the login"
                        + " module of your SASL mechanism.");
    }

    /** Kafka would ignore these settings, and connect without the security that they ask for. */
    private static void checkProtocol(
            Map<String, Object> given, String family, String protocols, ConfigProblems problems) {
        String protocol = protocolOf(given);
        boolean used = protocol.contains(family.equals("ssl.") ? "SSL" : "SASL");
        given.entrySet().stream()
                .filter(setting -> !used && setting.getKey().startsWith(family))
                .filter(setting -> !setting.getValue().toString().isBlank())
                .findFirst()
                .ifPresent(setting -> problems.add(
                        KAFKA_PREFIX + PROTOCOL,
                        KAFKA_PREFIX + setting.getKey() + " has no effect under " + protocol + ". Set " + KAFKA_PREFIX
                                + PROTOCOL + " to " + protocols + "."));
    }
}
