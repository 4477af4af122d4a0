package io.headwater.mongodb;

import io.headwater.engine.source.Database;
import io.headwater.engine.source.Feed;
import io.headwater.engine.source.Split;
import io.headwater.engine.source.SplitSource;
import io.headwater.engine.source.Table;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** A replica set or a sharded cluster, whose splits are its change streams. */
final class Deployment implements Database {
    static final Duration SERVER_SELECTION = Duration.ofSeconds(10);

    private final MongoSettings settings;
    private final Server server;
    private final Set<Feed> openFeeds = ConcurrentHashMap.newKeySet();

    Deployment(MongoSettings settings) {
        this.settings = settings;
        this.server = new Server(settings, SERVER_SELECTION);
    }

    @Override
    public List<Split> splits() {
        return StreamShare.all(settings.streams())
                .map(share -> new Split(share.id(), null))
                .toList();
    }

    @Override
    public List<Table> tables() {
        return server.tables();
    }

    @Override
    public boolean owns(String split, Table table) {
        return StreamShare.parse(split).owns(table);
    }

    @Override
    public SplitSource open(String split) {
        return new StreamSource(server, StreamShare.parse(split), openFeeds);
    }

    @Override
    public List<String> predecessors(String split) {
        return IntStream.rangeClosed(1, StreamShare.MOST)
                .filter(count -> count != settings.streams())
                .boxed()
                .flatMap(StreamShare::all)
                .map(StreamShare::id)
                .toList();
    }

    @Override
    public String scope() {
        return settings.namespaces.scope();
    }

    @Override
    public boolean covers(String scope, Table table) {
        return Namespaces.ofScope(scope).captures(table);
    }

    @Override
    public boolean hasWithheldField(Table table, List<String> path, int rows) {
        return WithheldFields.exists(server, table, path, rows);
    }

    @Override
    public void close() {
        server.closeAfter(() -> openFeeds.forEach(Feed::close));
    }
}
