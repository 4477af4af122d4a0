package io.headwater.neo4j;

import io.headwater.engine.config.Problem;
import io.headwater.engine.config.Settings;
import io.headwater.engine.config.Start;
import io.headwater.engine.source.Database;
import io.headwater.engine.source.DatabaseType;
import io.headwater.engine.source.Dialect;
import io.headwater.engine.source.Meters;
import io.headwater.engine.source.SourceException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.config.ConfigDef;

/** Neo4j, as the engine sees it. */
final class Neo4jType implements DatabaseType {
    private static final Dialect DIALECT =
            new Dialect("neo4j", List.of(Row.ID), List.of(Row.ID), CdcEvent.SOURCE_FIELDS, false);
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(15);

    @Override
    public Dialect dialect() {
        return DIALECT;
    }

    @Override
    public void define(ConfigDef settings) {
        Connection.define(settings);
    }

    @Override
    public boolean takes(String setting) {
        return setting.startsWith(Selections.PREFIX);
    }

    @Override
    public List<Problem> check(Settings settings) {
        Connection connection = new Connection(settings);
        List<Problem> problems = new ArrayList<>(connection.problems());
        problems.addAll(new Selections(settings).problems());
        Start start = settings.start();
        if (start instanceof Start.Time) {
            problems.add(new Problem(
                    Settings.START_FROM,
                    "Neo4j's feed can't start at a time. Use snapshot, now, earliest or position."));
        } else if (start instanceof Start.Token token) {
            try {
                ChangeId.parse(token.text());
            } catch (SourceException e) {
                problems.add(new Problem(Settings.START_POSITION, String.valueOf(e.getMessage())));
            }
            if (connection.databases().size() > 1) {
                problems.add(new Problem(
                        Settings.START_POSITION, "A change identifier is for one database. Use a connector for each."));
            }
        }
        return problems;
    }

    @Override
    public void checkOffset(String split, String position) {
        if (Place.parse(position).isEmpty()) {
            throw new IllegalArgumentException(
                    "The position must be a change identifier, as db.cdc.current() gives one.");
        }
    }

    @Override
    public Database connect(Settings settings, Meters meters) {
        return new Neo4jDatabase(settings, CONNECT_TIMEOUT);
    }

    @Override
    public List<Problem> probe(Settings settings) {
        return Probe.run(settings);
    }

    @Override
    public void checkRange(String range) {
        if (StartRange.parse(range).isEmpty()) {
            Copy.Range.parse(range);
        }
    }

    @Override
    public String connectionSetting() {
        return Connection.URI_SETTING;
    }

    @Override
    public SourceException classify(RuntimeException error) {
        return Errors.diagnose(error).meaning();
    }
}
