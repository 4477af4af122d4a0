package io.headwater.cosmos;

import io.headwater.cosmos.client.Account;
import io.headwater.cosmos.client.ContainerClient;
import io.headwater.cosmos.client.Description;
import io.headwater.cosmos.client.Errors;
import io.headwater.cosmos.item.PartitionKey;
import io.headwater.cosmos.item.Projection;
import io.headwater.cosmos.position.Bookmark;
import io.headwater.cosmos.position.FeedMode;
import io.headwater.cosmos.position.HashRange;
import io.headwater.cosmos.position.PastedPosition;
import io.headwater.cosmos.position.PhysicalPartition;
import io.headwater.cosmos.position.Segment;
import io.headwater.engine.config.Problem;
import io.headwater.engine.config.Settings;
import io.headwater.engine.config.Start;
import io.headwater.engine.source.Feed;
import io.headwater.engine.source.SourceException;
import io.headwater.engine.source.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Takes the steps that a task would, and blames a failure on the setting that the step depends on. */
final class Probe {
    /** Validation has only seconds, so on a large account the reads that come after this are left out. */
    private static final Duration TIME_FOR_READS = Duration.ofSeconds(6);

    private final Settings settings;
    private final Capture capture;
    private final long deadline = System.nanoTime() + TIME_FOR_READS.toNanos();
    private String suspect = Connection.ENDPOINT;

    Probe(Settings settings) {
        this.settings = settings;
        this.capture = new Capture(settings);
    }

    List<Problem> problems(Supplier<Account> connect) {
        try (Account account = connect.get()) {
            suspect = Capture.DATABASE;
            List<Description> containers = new CapturedContainers(account, capture).find();
            suspect = Settings.START_POSITION;
            List<Problem> problems = misfits(account, containers);
            if (problems.isEmpty()) {
                tryReads(account, containers);
            }
            return problems;
        } catch (RuntimeException e) {
            SourceException meaning = Errors.classify(e);
            String setting = blame(e, meaning);
            String unused = setting.equals(Settings.START_POSITION)
                    ? " A connector that has run goes on from its offsets, and can drop start.from=position."
                    : "";
            return List.of(new Problem(setting, meaning.getMessage() + unused));
        }
    }

    /** Roles and feeds differ by container, so each container's first partition comes before any other. */
    private void tryReads(Account account, List<Description> containers) {
        List<Runnable> others = new ArrayList<>();
        for (Description found : containers) {
            suspect = Capture.FEED;
            ContainerClient container = account.container(found.name());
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
        suspect = Capture.FEED;
        Segment unread = Segment.after(range, 0);
        container.read(new Bookmark(rid, FeedMode.LATEST, 0, List.of(unread)), unread, Projection.SYSTEM, 1, 1);
        if (settings.start() instanceof Start.Token) {
            container.tryFeed(rid, capture.feed(), range);
            suspect = Settings.START_POSITION;
        }
        RangeSource source = new RangeSource(container, range, capture);
        try (Feed feed = source.follow(source.start(settings.start()).text())) {
            feed.poll(1);
        }
    }

    private boolean hasTime() {
        return System.nanoTime() - deadline < 0;
    }

    private List<Problem> misfits(Account account, List<Description> containers) {
        List<Problem> problems = new ArrayList<>();
        List<Table> tables = containers.stream()
                .map(container -> new Table(capture.database(), container.name()))
                .toList();
        for (String name : capture.deleteMarks().strangers(tables)) {
            problems.add(new Problem(
                    Capture.DELETE_WHEN,
                    "No included container is named '" + name
                            + "'. Write a value as <field>=<value>. For a container that is yet to come, write " + name
                            + "*:<field>. For one that was dropped, remove its entry."));
        }
        KeyChecks keys = new KeyChecks(settings);
        for (Description container : containers) {
            problems.addAll(keys.problems(
                    new Table(capture.database(), container.name()), PartitionKey.of(container.keyPaths())));
        }
        if (settings.start() instanceof Start.Token token) {
            PastedPosition pasted = PastedPosition.parse(token.text());
            String host = new Connection(settings).host();
            int named = 0;
            for (Description found : containers) {
                ContainerClient container = account.container(found.name());
                named += pasted.of(host, container.table(), found.rid(), () -> container.partitions(found.rid()))
                        .tokens()
                        .size();
            }
            if (named == 0) {
                problems.add(new Problem(
                        Settings.START_POSITION,
                        "This position belongs to none of the included containers, or to one that has since been"
                                + " dropped or re-created. Check cosmos.database and cosmos.include, or use"
                                + " start.from=snapshot."));
            }
        }
        return problems;
    }

    private String blame(RuntimeException error, SourceException meaning) {
        if (Errors.isAboutCredentials(error)) {
            return new Connection(settings).auth() == Connection.Auth.KEY ? Connection.KEY : Connection.AUTH;
        }
        return meaning.kind() == SourceException.Kind.OUTAGE ? Connection.ENDPOINT : suspect;
    }
}
