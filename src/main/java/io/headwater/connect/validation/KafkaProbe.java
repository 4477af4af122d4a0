package io.headwater.connect.validation;

import static io.headwater.config.ReconcileConfig.KAFKA_PREFIX;

import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.ReconcileConfig;
import io.headwater.record.config.RecordConfig;
import io.headwater.runtime.schedule.TaskThreads;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.IllegalSaslStateException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnsupportedSaslMechanismException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Connects with the settings under {@code kafka.}, beside the database's probe, and reports a failure on the setting
 * that fixes it. It never repeats the client's own messages, which can quote a JAAS line and so a password.
 */
final class KafkaProbe {
    private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(15);

    /** A sign-in can take longer than any of the client's timeouts. */
    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(40);

    private static final String SERVERS = "bootstrap.servers";
    private static final String JAAS = "sasl.jaas.config";

    private final Map<String, Object> connection;
    private final String statusTopic;
    private final FutureTask<?> attempt;
    private final long deadline = System.nanoTime() + PROBE_TIMEOUT.toNanos();

    private KafkaProbe(HeadwaterConfig settings) {
        ReconcileConfig config = new ReconcileConfig(settings);
        connection = config.kafkaConnection();
        statusTopic = new RecordConfig(settings).topicPrefix() + ".status";
        attempt = new FutureTask<>(config.readsTopics() ? this::connect : () -> {}, true);
    }

    static KafkaProbe start(HeadwaterConfig settings) {
        KafkaProbe probe = new KafkaProbe(settings);
        TaskThreads.daemons("validate-kafka").newThread(probe.attempt).start();
        return probe;
    }

    /** Waits for the outcome. */
    List<ConfigProblem> problems() {
        try {
            attempt.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            return List.of();
        } catch (ExecutionException e) {
            return List.of(explain(Objects.requireNonNullElse(e.getCause(), e)));
        } catch (TimeoutException e) {
            return List.of(noAnswer());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return List.of(on(SERVERS, "The check was interrupted. Try again."));
        } finally {
            attempt.cancel(true);
        }
    }

    /** Kafka checks the right to describe a topic even if that does not exist yet. */
    private void connect() {
        Map<String, Object> config = new HashMap<>(connection);
        config.putAll(Map.of("allow.auto.create.topics", false, "enable.metrics.push", false));
        try (var consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.partitionsFor(statusTopic, ANSWER_TIMEOUT);
        }
    }

    private ConfigProblem explain(Throwable error) {
        boolean sasl = KafkaConfigCheck.protocolOf(connection).startsWith("SASL");
        if (error instanceof TopicAuthorizationException) {
            return on(
                    sasl ? JAAS : SERVERS,
                    "Kafka does not let this user see " + statusTopic
                            + ". Grant it READ and DESCRIBE on that topic and on the connector's others.");
        }
        if (error instanceof UnsupportedSaslMechanismException) {
            return on("sasl.mechanism", "The brokers do not offer this mechanism. Use the one that the worker uses.");
        }
        if (error instanceof IllegalSaslStateException) {
            return on("security.protocol", "These brokers expect no SASL. Use the protocol that the worker uses.");
        }
        if (error instanceof SslAuthenticationException) {
            return on(
                    connection.containsKey("ssl.truststore.certificates")
                            ? "ssl.truststore.certificates"
                            : "ssl.truststore.location",
                    "The TLS handshake failed. Check that the trust store has the brokers' CA, that their certificates"
                            + " name their hosts, and the key store if they ask for a client certificate.");
        }
        if (error instanceof AuthenticationException) {
            return on(JAAS, "Kafka refused the sign-in. Check the user and the password.");
        }
        return error instanceof RetriableException ? noAnswer() : explainSetup(error, sasl);
    }

    /** For a client that could not even be made. */
    private ConfigProblem explainSetup(Throwable error, boolean sasl) {
        List<Throwable> causes = Stream.iterate(error, Objects::nonNull, Throwable::getCause)
                .limit(10)
                .toList();
        String messages = causes.stream().map(Throwable::getMessage).toList().toString();
        String cause = " (" + causes.get(causes.size() - 1).getClass().getSimpleName() + "). ";
        if (messages.contains(SERVERS)) {
            return on(SERVERS, "No broker's address can be resolved. Use the worker's bootstrap.servers.");
        }
        for (String store : List.of("ssl.truststore.location", "ssl.keystore.location")) {
            if (connection.get(store) instanceof String file && messages.contains(file.strip())) {
                return on(
                        store,
                        "The store cannot be opened" + cause
                                + "Check the file on every worker, its type and its password.");
            }
        }
        return sasl && !messages.matches("(?s).*(SSL|PEM).*")
                ? on(
                        JAAS,
                        "The sign-in cannot be set up" + cause + "Check kafka.sasl.mechanism, and that this is a login"
                                + " module's class, required, its options in double quotes, and a semicolon.")
                : on(
                        "security.protocol",
                        "Kafka's client cannot be set up" + cause + "Check the kafka.ssl.* settings.");
    }

    private ConfigProblem noAnswer() {
        return on(
                SERVERS,
                "Kafka does not answer. Check the address, that the workers can reach it, and that the brokers speak "
                        + KafkaConfigCheck.protocolOf(connection) + " there (kafka.security.protocol).");
    }

    private static ConfigProblem on(String setting, String message) {
        return new ConfigProblem(KAFKA_PREFIX + setting, message);
    }
}
