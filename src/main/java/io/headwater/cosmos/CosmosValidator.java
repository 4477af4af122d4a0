package io.headwater.cosmos;

import io.headwater.config.ConfigProblem;
import io.headwater.config.ConfigProblems;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.Start;
import io.headwater.cosmos.client.ContainerClient;
import io.headwater.cosmos.client.ContainerMetadata;
import io.headwater.cosmos.client.CosmosConnection;
import io.headwater.cosmos.client.CosmosErrors;
import io.headwater.cosmos.config.CosmosConfig;
import io.headwater.cosmos.config.CosmosConnectionConfig;
import io.headwater.cosmos.position.CosmosPosition;
import io.headwater.cosmos.position.CosmosStartPosition;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.cosmos.position.HashRange;
import io.headwater.cosmos.position.PhysicalPartition;
import io.headwater.cosmos.position.Segment;
import io.headwater.cosmos.value.ItemProjection;
import io.headwater.cosmos.value.PartitionKey;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.record.config.RecordConfig;
import io.headwater.spi.Feed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Makes the requests that a task would, and reports each failure on the setting that can fix it. */
final class CosmosValidator {
    /** Validation has only seconds, so on a large account the reads that come after this are left out. */
    private static final Duration TIME_FOR_READS = Duration.ofSeconds(6);

    private final HeadwaterConfig settings;
    private final CosmosConfig config;
    private final long deadline = System.nanoTime() + TIME_FOR_READS.toNanos();
    private String suspect = CosmosConnectionConfig.ENDPOINT;

    CosmosValidator(HeadwaterConfig settings) {
        this.settings = settings;
        this.config = new CosmosConfig(settings);
    }

    List<ConfigProblem> problems(Supplier<CosmosConnection> connect) {
        try (CosmosConnection connection = connect.get()) {
            suspect = CosmosConfig.DATABASE;
            List<ContainerMetadata> containers = new CapturedContainers(connection, config).find();
            suspect = HeadwaterConfig.START_POSITION;
            List<ConfigProblem> found = configProblems(connection, containers);
            if (found.isEmpty()) {
                tryReads(connection, containers);
            }
            return found;
        } catch (RuntimeException e) {
            SourceException meaning = CosmosErrors.classify(e);
            String setting = settingAtFault(e, meaning);
            String unused = setting.equals(HeadwaterConfig.START_POSITION)
                    ? " A connector that has run resumes from its offsets, and can drop start.from=position."
                    : "";
            return List.of(new ConfigProblem(setting, meaning.getMessage() + unused));
        }
    }

    /** Roles and feeds differ by container, so each container's first partition comes before any other. */
    private void tryReads(CosmosConnection connection, List<ContainerMetadata> containers) {
        List<Runnable> others = new ArrayList<>();
        for (ContainerMetadata found : containers) {
            suspect = CosmosConfig.FEED;
            ContainerClient container = connection.container(found.name());
            List<PhysicalPartition> partitions = container.partitions(found.rid());
            tryReads(container, found.rid(), partitions.get(0).range());
            partitions.stream()
                    .skip(1)
                    .forEach(other -> others.add(() -> tryReads(container, found.rid(), other.range())));
            if (!hasTime()) {
                return;
            }
        }
        others.stream().takeWhile(other -> hasTime()).forEach(Runnable::run);
    }

    /** The stream from its start, and the latest-version feed from its beginning, which snapshots and samples read. */
    private void tryReads(ContainerClient container, String rid, HashRange range) {
        suspect = CosmosConfig.FEED;
        Segment unread = Segment.after(range, 0);
        container.read(
                new CosmosPosition(rid, FeedMode.LATEST, 0, List.of(unread)), unread, ItemProjection.SYSTEM, 1, 1);
        if (settings.start() instanceof Start.Pasted) {
            container.tryFeed(rid, config.feed(), range);
            suspect = HeadwaterConfig.START_POSITION;
        }
        CosmosSplitSource source = new CosmosSplitSource(container, range, config);
        try (Feed feed = source.openFeed(source.start(settings.start()).text())) {
            feed.poll(1);
        }
    }

    private boolean hasTime() {
        return System.nanoTime() - deadline < 0;
    }

    private List<ConfigProblem> configProblems(CosmosConnection connection, List<ContainerMetadata> containers) {
        ConfigProblems problems = new ConfigProblems();
        List<Table> tables = containers.stream()
                .map(container -> new Table(config.database(), container.name()))
                .toList();
        for (String name : config.deleteMarks().unknownContainers(tables)) {
            problems.add(
                    CosmosConfig.DELETE_WHEN,
                    "No included container is named '" + name
                            + "'. Write a value as <field>=<value>. For a container that is yet to come, write " + name
                            + "*:<field>. For one that was dropped, remove its entry.");
        }
        CosmosKeyCheck keys = new CosmosKeyCheck(settings, new RecordConfig(settings));
        for (ContainerMetadata container : containers) {
            keys.check(new Table(config.database(), container.name()), PartitionKey.of(container.keyPaths()), problems);
        }
        tables.stream()
                .flatMap(table -> new DeletesCheck(config).of(table).stream())
                .findFirst()
                .ifPresent(problems::add);
        if (settings.start() instanceof Start.Pasted token) {
            CosmosStartPosition pasted = CosmosStartPosition.parse(token.text());
            String host = new CosmosConnectionConfig(settings).host();
            int named = 0;
            for (ContainerMetadata found : containers) {
                ContainerClient container = connection.container(found.name());
                named += pasted.of(host, container.table(), found.rid(), () -> container.partitions(found.rid()))
                        .tokens()
                        .size();
            }
            problems.addIf(
                    named == 0,
                    HeadwaterConfig.START_POSITION,
                    "This position belongs to none of the included containers, or to one that has since been"
                            + " dropped or re-created. Check cosmos.database and cosmos.include, or use"
                            + " start.from=snapshot.");
        }
        return problems.list();
    }

    private String settingAtFault(RuntimeException error, SourceException meaning) {
        if (CosmosErrors.isAboutCredentials(error)) {
            return new CosmosConnectionConfig(settings).auth() == CosmosConnectionConfig.Auth.KEY
                    ? CosmosConnectionConfig.KEY
                    : CosmosConnectionConfig.AUTH;
        }
        return meaning.kind() == SourceException.Kind.OUTAGE ? CosmosConnectionConfig.ENDPOINT : suspect;
    }
}
