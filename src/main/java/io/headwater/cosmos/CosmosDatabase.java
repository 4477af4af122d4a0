package io.headwater.cosmos;

import io.headwater.cosmos.client.Account;
import io.headwater.cosmos.client.Calls;
import io.headwater.cosmos.client.Description;
import io.headwater.cosmos.position.Bookmark;
import io.headwater.cosmos.position.HashRange;
import io.headwater.engine.config.Start;
import io.headwater.engine.source.Database;
import io.headwater.engine.source.Split;
import io.headwater.engine.source.SplitSource;
import io.headwater.engine.source.Table;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/** The captured containers of one database. Each is a split of its own, so a newly included one starts afresh. */
final class CosmosDatabase implements Database {
    private final Account account;
    private final Capture capture;
    private final CapturedContainers containers;

    /**
     * A container's time is in whole seconds, so one created in the second that the connector began in counts as old.
     * Listing waits for the end of that second, or such a container could be found late and lose its first writes.
     */
    private final Instant firstListing =
            Instant.now().truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);

    CosmosDatabase(Account account, Capture capture) {
        this.account = account;
        this.capture = capture;
        this.containers = new CapturedContainers(account, capture);
    }

    @Override
    public List<Split> splits() {
        if (!(capture.settings().start() instanceof Start.Snapshot)) {
            Calls.sleep(Duration.between(Instant.now(), firstListing));
        }
        return tables().stream()
                .map(table -> new Split(new RangeId(table, HashRange.ALL).toString(), table))
                .toList();
    }

    @Override
    public Optional<Split> ofDroppedTable(String split) {
        return Optional.of(RangeId.parse(split).table())
                .filter(table -> table.database().equals(capture.database())
                        && capture.containers().test(table.name()))
                .map(table -> new Split(split, table));
    }

    @Override
    public boolean isPastDrop(String position) {
        return !Bookmark.parse(position).announcesDrop();
    }

    @Override
    public List<Table> tables() {
        return containers.find().stream()
                .map(Description::name)
                .map(name -> new Table(capture.database(), name))
                .toList();
    }

    @Override
    public boolean owns(String split, Table table) {
        return RangeId.parse(split).table().equals(table);
    }

    @Override
    public SplitSource open(String split) {
        RangeId id = RangeId.parse(split);
        return new RangeSource(account.container(id.table().name()), id.range(), capture);
    }

    @Override
    public void close() {
        account.close();
    }
}
