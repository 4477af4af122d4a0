package io.headwater.neo4j.standin.server;

import io.headwater.neo4j.standin.server.Change.End;
import io.headwater.neo4j.standin.server.Change.State;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.neo4j.graphdb.GraphDatabaseService;
import org.neo4j.graphdb.Node;
import org.neo4j.graphdb.Relationship;
import org.neo4j.graphdb.Transaction;
import org.neo4j.graphdb.event.TransactionData;
import org.neo4j.graphdb.event.TransactionEventListener;
import org.neo4j.kernel.api.KernelTransaction;
import org.neo4j.kernel.impl.coreapi.InternalTransaction;

/** Turns each committing transaction into one net change for each entity that it touched. */
record Capture(ChangeLog log) implements TransactionEventListener<Capture.Pending> {
    record Pending(long floor, Map<String, Object> metadata, List<Change> changes, boolean early) {}

    @Override
    public Pending beforeCommit(TransactionData data, Transaction now, GraphDatabaseService database) {
        List<Change> changes = new ArrayList<>();
        // The committing transaction holds the locks, so a second one sees its entities just as they were before it.
        try (Transaction earlier = database.beginTx()) {
            Keys keys = new Keys(earlier);
            nodes(data, now, earlier, keys, changes);
            relationships(data, now, earlier, keys, changes);
        }
        changes.removeIf(Change::isVoid);
        changes.sort(Comparator.comparingInt(Change::rank));
        Map<String, Object> metadata = metadata(data, now, database);
        long delay = changes.isEmpty() ? 0 : Controls.takeApplyDelay();
        Pending pending = new Pending(log.begin(), metadata, changes, delay > 0);
        if (pending.early) {
            long node = Long.parseLong(data.assignedLabels()
                    .iterator()
                    .next()
                    .node()
                    .getElementId()
                    .replaceFirst(".*:", ""));
            LateApply.hold(database, node, delay, txId -> publish(pending, txId, System.currentTimeMillis()));
        }
        return pending;
    }

    @Override
    public void afterCommit(TransactionData data, Pending pending, GraphDatabaseService database) {
        if (!pending.early) {
            publish(pending, data.getTransactionId(), data.getCommitTime());
        }
    }

    private void publish(Pending pending, long txId, long millis) {
        pending.metadata.put(
                "txCommitTime", Instant.ofEpochMilli(millis + Controls.skew()).atZone(ZoneOffset.UTC));
        log.add(new ChangeLog.Commit(
                txId, millis, log.reserve(pending.changes.size()), pending.metadata, pending.changes));
        log.end(pending.floor);
    }

    @Override
    public void afterRollback(TransactionData data, Pending pending, GraphDatabaseService database) {
        if (pending != null) {
            log.end(pending.floor);
        }
    }

    private static void nodes(TransactionData data, Transaction now, Transaction earlier, Keys keys, List<Change> out) {
        Set<String> created = new LinkedHashSet<>();
        Set<String> deleted = new HashSet<>();
        data.createdNodes().forEach(node -> created.add(node.getElementId()));
        data.deletedNodes().forEach(node -> deleted.add(node.getElementId()));
        Set<String> touched = new LinkedHashSet<>(created);
        data.assignedNodeProperties().forEach(p -> touched.add(p.entity().getElementId()));
        data.removedNodeProperties().forEach(p -> touched.add(p.entity().getElementId()));
        data.assignedLabels().forEach(label -> touched.add(label.node().getElementId()));
        data.removedLabels().forEach(label -> touched.add(label.node().getElementId()));
        touched.addAll(deleted);
        for (String id : touched) {
            State before = created.contains(id) ? null : state(earlier.getNodeByElementId(id));
            State after = deleted.contains(id) ? null : state(now.getNodeByElementId(id));
            out.add(new Change(id, null, null, null, keys.ofNode(before == null ? after : before), before, after));
        }
    }

    private static void relationships(
            TransactionData data, Transaction now, Transaction earlier, Keys keys, List<Change> out) {
        Set<String> created = new LinkedHashSet<>();
        Set<String> deleted = new HashSet<>();
        Set<String> createdNodes = new HashSet<>();
        data.createdNodes().forEach(node -> createdNodes.add(node.getElementId()));
        data.createdRelationships().forEach(relationship -> created.add(relationship.getElementId()));
        data.deletedRelationships().forEach(relationship -> deleted.add(relationship.getElementId()));
        Set<String> touched = new LinkedHashSet<>(created);
        data.assignedRelationshipProperties()
                .forEach(p -> touched.add(p.entity().getElementId()));
        data.removedRelationshipProperties().forEach(p -> touched.add(p.entity().getElementId()));
        touched.addAll(deleted);
        for (String id : touched) {
            Relationship was = created.contains(id) ? null : earlier.getRelationshipByElementId(id);
            Relationship is = deleted.contains(id) ? null : now.getRelationshipByElementId(id);
            Relationship either = was == null ? is : was;
            String type = either.getType().name();
            State before = was == null ? null : new State(null, Map.copyOf(was.getAllProperties()));
            State after = is == null ? null : new State(null, Map.copyOf(is.getAllProperties()));
            out.add(new Change(
                    id,
                    type,
                    end(either.getStartNode(), createdNodes, earlier, keys),
                    end(either.getEndNode(), createdNodes, earlier, keys),
                    keys.ofRelationship(type, before == null ? after : before),
                    before,
                    after));
        }
    }

    private static State state(Node node) {
        List<String> labels = new ArrayList<>();
        node.getLabels().forEach(label -> labels.add(label.name()));
        return new State(List.copyOf(labels), Map.copyOf(node.getAllProperties()));
    }

    /** An end that existed is shown as it was before the transaction. */
    private static End end(Node node, Set<String> created, Transaction earlier, Keys keys) {
        State state =
                state(created.contains(node.getElementId()) ? node : earlier.getNodeByElementId(node.getElementId()));
        return new End(node.getElementId(), state.labels(), keys.ofNode(state));
    }

    private Map<String, Object> metadata(TransactionData data, Transaction now, GraphDatabaseService database) {
        KernelTransaction kernel = ((InternalTransaction) now).kernelTransaction();
        Map<String, Object> metadata = new HashMap<>();
        metadata.put("executingUser", kernel.securityContext().subject().executingUser());
        metadata.put("authenticatedUser", kernel.securityContext().subject().authenticatedUser());
        metadata.put("captureMode", log.mode());
        metadata.put("serverId", "5ad0c1de");
        metadata.put("databaseName", database.databaseName());
        metadata.put("connectionType", kernel.clientInfo().protocol());
        metadata.put("connectionClient", kernel.clientInfo().clientAddress());
        metadata.put("connectionServer", kernel.clientInfo().requestURI());
        metadata.put("txStartTime", Instant.ofEpochMilli(kernel.startTime()).atZone(ZoneOffset.UTC));
        metadata.put("txMetadata", new HashMap<>(data.metaData()));
        return metadata;
    }
}
