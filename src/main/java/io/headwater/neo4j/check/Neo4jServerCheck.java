package io.headwater.neo4j.check;

import io.headwater.check.Assumption;
import io.headwater.check.ServerCheck;
import io.headwater.config.HeadwaterConfig;
import io.headwater.connect.HeadwaterConnector;
import io.headwater.neo4j.Neo4jSourceConnector;
import io.headwater.neo4j.config.Neo4jConfig;
import java.util.List;

/** Tries the assumptions of docs/neo4j.md. */
public final class Neo4jServerCheck implements ServerCheck {
    @Override
    public HeadwaterConnector connector() {
        return new Neo4jSourceConnector();
    }

    @Override
    public ScratchDatabase create(HeadwaterConfig settings, String name) {
        ScratchGraph graph = ScratchGraph.open(settings, name);
        FeedTrials feed = new FeedTrials(graph);
        StoreTrials store = new StoreTrials(graph);
        List<Assumption> assumptions = List.of(
                new Assumption(
                        "A row's identifier resumes inside its transaction, and seq does not depend on the selectors",
                        feed::resumesInsideTransaction),
                new Assumption(
                        "db.cdc.query yields rows as they are fetched, and a call shows all that db.cdc.current showed before it",
                        feed::streamsUpToCurrent),
                Assumption.untried(
                        "A member that is behind an identifier refuses it as a future one",
                        "A client cannot hold a member back."),
                new Assumption(
                        "A read transaction's bookmark covers all that is in its member's log, also what the store doesn't show yet",
                        feed::bookmarkCoversLog),
                new Assumption(
                        "A relationship's change shows ends that existed as they were before the transaction; creates come first, then updates, relationships' deletes and nodes' deletes",
                        feed::endsAndOrder),
                new Assumption(
                        "A selector's labels match a node that had them before the change or after it",
                        feed::selectorMatchesEitherSide),
                new Assumption(
                        "A DIFF update lists the labels from before it, and the keys of those labels",
                        feed::diffListsEarlierLabels),
                new Assumption(
                        "Element ids are <kind>:<database>:<number>, with the same middle part on every member, in changes and in reads, until a restore",
                        store::elementIds),
                new Assumption(
                        "SHOW CONSTRAINTS names its types …KEY, …UNIQUENESS and …PROPERTY_EXISTENCE",
                        store::constraintTypes),
                new Assumption(
                        "In block format node ids are dense, and a relationship can be sought by id()",
                        store::blockFormatIds),
                new Assumption(
                        "SHOW USER PRIVILEGES shows a grant of MATCH with segments such as NODE(*)",
                        () -> store.privileges(new Neo4jConfig(settings).all())),
                Assumption.untried(
                        "Any user may run SHOW USER PRIVILEGES, which lists every denial that applies to that user",
                        "It needs a user and a role, which lie outside the scratch database."));
        return new ScratchDatabase(assumptions, graph::close);
    }
}
