package io.headwater.neo4j;

import io.headwater.config.ConfigProblem;
import io.headwater.config.HeadwaterConfig;
import io.headwater.config.PastedOffsets;
import io.headwater.config.Start;
import io.headwater.neo4j.config.FeedKind;
import io.headwater.neo4j.config.Neo4jConfig;
import io.headwater.neo4j.config.Neo4jConnectionConfig;
import io.headwater.neo4j.position.Neo4jStartPosition;
import java.util.ArrayList;
import java.util.List;

/** Finds the problems in the settings that show without connecting. */
record Neo4jConfigCheck(HeadwaterConfig settings) {
    List<ConfigProblem> problems() {
        Neo4jConnectionConfig connection = new Neo4jConnectionConfig(settings);
        List<ConfigProblem> problems = new ArrayList<>(connection.problems());
        problems.addAll(new Neo4jConfig(settings).problems());
        if (FeedKind.of(settings) == FeedKind.NONE) {
            problems.addAll(NoFeedCheck.problems(settings));
            return problems;
        }
        Start start = settings.start();
        problems.addAll(PastedOffsets.problems(start, Neo4jStartPosition::parse));
        if (start instanceof Start.Time) {
            problems.add(new ConfigProblem(
                    HeadwaterConfig.START_FROM,
                    "Neo4j's feed can't start at a time. Use snapshot, now, earliest or position."));
        } else if (start instanceof Start.Pasted && connection.databases().size() > 1) {
            problems.add(new ConfigProblem(
                    HeadwaterConfig.START_POSITION,
                    "A change identifier is for one database. Use a connector for each."));
        }
        return problems;
    }
}
