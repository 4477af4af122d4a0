package io.headwater.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.serialization.StringSerializer;

/** A real KRaft broker, with its controller, in a JVM of its own. */
public final class Broker implements AutoCloseable {
    private final Program program;
    private final Path folder = Scratch.folder("broker");
    private final int port = Ports.free();
    private final int controllerPort = Ports.free();
    private final Map<String, String> settings = settings();

    /** Starts one, with these settings over the rig's. It comes up in the background: see {@link #awaitReady}. */
    public Broker(Map<String, String> overrides, String... moreListeners) {
        List.of(moreListeners).forEach(listener -> settings.merge("listeners", "," + listener, String::concat));
        settings.putAll(overrides);
        String file =
                Scratch.write(folder.resolve("server.properties"), settings).toString();
        Program.run(
                "format", java("kafka.tools.StorageTool", "format", "--cluster-id=" + Uuid.randomUuid(), "-c", file));
        program = Program.start("broker", java("kafka.Kafka", file));
    }

    public static Broker start() {
        return new Broker(Map.of()).awaitReady();
    }

    public Broker awaitReady() {
        program.await("listen", () -> Ports.isListening(port));
        try (Admin admin = admin()) {
            program.await("serve", () -> !admin.describeCluster().nodes().get().isEmpty());
        }
        return this;
    }

    public String bootstrapServers() {
        return Ports.HOST + ":" + port;
    }

    /** A new client, for the caller to close. */
    public Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", bootstrapServers()));
    }

    /** Reads one topic, which need not exist yet. */
    public TopicReader read(String topic) {
        return read(Pattern.compile(Pattern.quote(topic)));
    }

    /** Reads the committed records of every topic whose name matches, later ones too. */
    public TopicReader read(Pattern topics) {
        return new TopicReader(bootstrapServers(), topics, "read_committed");
    }

    /** Also reads the records of open and aborted transactions. */
    public TopicReader readUncommitted(String topic) {
        return new TopicReader(bootstrapServers(), Pattern.compile(Pattern.quote(topic)), "read_uncommitted");
    }

    /** Writes records again as they were, each to the end of its partition. */
    public void repeat(List<Message> messages) {
        Map<String, Object> config =
                Map.of("bootstrap.servers", bootstrapServers(), "enable.metrics.push", false, "linger.ms", 0);
        try (var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
            for (Message message : messages) {
                var record = new ProducerRecord<>(message.topic(), message.partition(), message.key(), message.value());
                message.headers().forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
                producer.send(record).get();
            }
        } catch (InterruptedException | ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Sets a client's quota, or lifts it with null. It may write ten seconds' worth at once. */
    public void limitProducer(String clientId, Double bytesPerSecond) {
        ClientQuotaEntity client = new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, clientId));
        ClientQuotaAlteration.Op rate = new ClientQuotaAlteration.Op("producer_byte_rate", bytesPerSecond);
        try (Admin admin = admin()) {
            join(admin.alterClientQuotas(List.of(new ClientQuotaAlteration(client, List.of(rate))))
                    .all());
        }
    }

    /** SIGKILL. */
    public void kill() {
        program.kill();
    }

    /** Kills it if it runs, and brings it back on the same port with the same data. */
    public void restart() {
        program.kill();
        endLeaderships();
        program.start();
        awaitReady();
    }

    public Program program() {
        return program;
    }

    @Override
    public void close() {
        program.close();
        Scratch.delete(folder);
    }

    void abortTransactionsOn(String topic) {
        try (Admin admin = admin()) {
            ListTransactionsOptions open =
                    new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
            List<String> ids = join(admin.listTransactions(open).all()).stream()
                    .map(TransactionListing::transactionalId)
                    .collect(Collectors.toCollection(ArrayList::new));
            Map<String, TransactionDescription> described =
                    join(admin.describeTransactions(ids).all());
            ids.removeIf(id -> !described.get(id).topicPartitions().contains(new TopicPartition(topic, 0)));
            join(admin.fenceProducers(ids).all());
        }
    }

    /**
     * Has the controller, run alone, take the partitions from the killed broker, as one on another machine would.
     * Otherwise the broker first comes back as their leader, and loses them as it is ending the transactions that the
     * kill interrupted. Kafka 4.4.0 then takes a partition without a leader for a deleted one, and leaves the
     * transaction open on it for good.
     */
    private void endLeaderships() {
        String address = Ports.HOST + ":" + controllerPort;
        Map<String, String> alone = new HashMap<>(settings);
        alone.putAll(Map.of("process.roles", "controller", "listeners", "CONTROLLER://" + address));
        String file =
                Scratch.write(folder.resolve("controller.properties"), alone).toString();
        try (Program controller = Program.start("controller", java("kafka.Kafka", file))) {
            controller.await("listen", () -> Ports.isListening(controllerPort));
            try (Admin admin = Admin.create(Map.of("bootstrap.controllers", address))) {
                controller.await("take the broker out", () -> {
                    admin.unregisterBroker(1).all().get();
                    return true;
                });
            }
        }
    }

    private static List<String> java(String mainClass, String... arguments) {
        List<String> options = new ArrayList<>(Program.QUICK_JVM);
        options.addAll(List.of("-Xms256m", "-Xmx768m", KafkaJars.logging(KafkaJars.LATEST, "WARN")));
        return Program.java(options, KafkaJars.classpath("kafka_2.13", KafkaJars.LATEST), mainClass, arguments);
    }

    private static <T> T join(KafkaFuture<T> future) {
        return future.toCompletionStage().toCompletableFuture().join();
    }

    private Map<String, String> settings() {
        String controller = Ports.HOST + ":" + controllerPort;
        Map<String, String> settings = new HashMap<>();
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", "1");
        settings.put("controller.quorum.voters", "1@" + controller);
        settings.put("controller.listener.names", "CONTROLLER");
        settings.put("listeners", "PLAINTEXT://" + bootstrapServers() + ",CONTROLLER://" + controller);
        settings.put("log.dirs", folder.resolve("data").toString());
        settings.put("offsets.topic.replication.factor", "1");
        settings.put("offsets.topic.num.partitions", "1");
        settings.put("transaction.state.log.replication.factor", "1");
        settings.put("transaction.state.log.min.isr", "1");
        settings.put("transaction.state.log.num.partitions", "1");
        settings.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", "1000");
        settings.put("group.initial.rebalance.delay.ms", "0");
        settings.put("num.network.threads", "2");
        settings.put("num.io.threads", "2");
        // Tests count what was sent, so nothing may be compacted away under them.
        settings.put("log.cleaner.backoff.ms", "86400000");
        settings.put("log.cleaner.dedupe.buffer.size", "2097152");
        return settings;
    }
}
