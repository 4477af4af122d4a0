package io.headwater.cosmos;

import io.headwater.cosmos.client.Account;
import io.headwater.cosmos.client.Description;
import io.headwater.cosmos.client.Errors;
import io.headwater.cosmos.item.PartitionKey;
import io.headwater.cosmos.position.HashRange;
import io.headwater.cosmos.position.PastedPosition;
import io.headwater.engine.config.Problem;
import io.headwater.engine.config.Settings;
import io.headwater.engine.config.Start;
import io.headwater.engine.source.SourceException;
import io.headwater.engine.source.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Takes the steps that a task would, and blames a failure on the setting that the step depends on. */
final class Probe {
    /** Enough to show what the account allows, within the few seconds that validation has. */
    private static final int FEEDS_TRIED = 3;

    private final Settings settings;
    private final Capture capture;
    private String suspect = Connection.ENDPOINT;

    Probe(Settings settings) {
        this.settings = settings;
        this.capture = new Capture(settings);
    }

    List<Problem> problems(Supplier<Account> connect) {
        try (Account account = connect.get()) {
            suspect = Capture.DATABASE;
            Predicate<String> captured = capture.containers();
            List<Description> containers = account.containers().stream()
                    .filter(container -> captured.test(container.name()))
                    .toList();
            suspect = Capture.FEED;
            containers.stream()
                    .limit(FEEDS_TRIED)
                    .forEach(container -> account.container(container.name())
                            .tryFeed(container.rid(), capture.feed(), HashRange.ALL));
            return misfits(containers);
        } catch (RuntimeException e) {
            SourceException meaning = Errors.classify(e);
            return List.of(new Problem(blame(e, meaning), String.valueOf(meaning.getMessage())));
        }
    }

    private List<Problem> misfits(List<Description> containers) {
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
            if (containers.stream()
                    .allMatch(container -> pasted.of(container.rid(), capture.database(), container.name())
                            .tokens()
                            .isEmpty())) {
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
