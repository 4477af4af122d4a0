package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import io.headwater.mongodb.position.MongoPosition;
import io.headwater.rig.LocalTask;
import io.headwater.rig.MongoProxy;
import io.headwater.rig.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A stream gets through a stretch of the oplog that has nothing for it, and that takes longer than its timeout. */
class SlowScanIT {
    private final Capture capture = new Capture();
    private final MongoProxy proxy = new MongoProxy(capture.mongo);
    private BsonTimestamp stretchBegins;
    private BsonTimestamp stretchEnds;
    private int yieldIterations;
    private boolean afterAnEvent;

    @AfterEach
    void close() throws IOException {
        capture.admin("{configureFailPoint: 'setYieldAllLocksWait', mode: 'off'}");
        if (yieldIterations != 0) {
            capture.admin("{setParameter: 1, internalQueryExecYieldIterations: " + yieldIterations + "}");
        }
        capture.close();
        proxy.close();
    }

    @Test
    void thePositionMovesWithinTheStretch() {
        assertThat(catchUp())
                .filteredOn(record -> record.sourceOffset() != null)
                .map(record -> MongoPosition.parse(
                                (String) record.sourceOffset().get("position"))
                        .time())
                .anyMatch(time -> time.compareTo(stretchBegins) > 0 && time.compareTo(stretchEnds) < 0);
    }

    @Test
    @Tag("slow")
    void aUserWhoMayWatchOnlyTheCollectionWaitsLongerInstead() {
        proxy.answer(command -> command.isNumber("aggregate") ? bson("{ok: 0, code: 13}") : null);
        catchUp();
    }

    @Test
    @Tag("slow")
    void theSearchForTheLastEventDoesNotWaitForTheStretch() {
        afterAnEvent = true;
        catchUp();
    }

    private List<SourceRecord> catchUp() {
        MongoCollection<BsonDocument> rows = capture.fill("rows", 1);
        MongoCollection<BsonDocument> busy = capture.fill("busy", afterAnEvent ? 150 : 60);
        LocalTask.Offsets offsets = new LocalTask.Offsets();
        Map<String, String> config = capture.config(
                "mongodb.uri",
                proxy.uri() + "&socketTimeoutMS=1500",
                "mongodb.include",
                capture.name + ".rows",
                "mongodb.pipeline",
                "{$match: {'fullDocument.hidden': null}}",
                "start.from",
                "now");
        try (LocalTask task = new LocalTask(new MongoDbSourceConnector(), config, offsets)) {
            task.until(record -> record.sourceOffset() != null);
            if (afterAnEvent) {
                rows.deleteOne(bson("{}"));
                task.until(record -> String.valueOf(record.sourceOffset()).contains("\"event\""));
            }
        }
        stretchBegins = now();
        for (int i = 0; i < 4; i++) {
            busy.updateMany(bson("{}"), bson("{$inc: {version: 1}}"));
            rows.insertOne(bson("{hidden: true}"));
            Wait.sleep(Duration.ofMillis(800));
        }
        stretchEnds = now();
        List<String> ids = IntStream.range(1, 40).mapToObj(Integer::toString).toList();
        rows.insertMany(ids.stream().map(id -> bson("{_id: " + id + "}")).toList());

        // Each entry of the oplog now takes 15 ms.
        yieldIterations = capture.admin("{setParameter: 1, internalQueryExecYieldIterations: 1}")
                .getNumber("was")
                .intValue();
        capture.admin("{configureFailPoint: 'setYieldAllLocksWait', mode: 'alwaysOn',"
                + " data: {waitForMillis: 15, namespace: 'local.oplog.rs'}}");
        try (LocalTask task = new LocalTask(new MongoDbSourceConnector(), config, offsets)) {
            List<SourceRecord> records =
                    task.until(record -> LocalTask.isRow(record) && id(record).equals("39"));
            assertThat(records).filteredOn(LocalTask::isRow).map(SlowScanIT::id).isEqualTo(ids);

            rows.insertOne(bson("{_id: 'live'}"));
            assertThat(task.rows(1)).map(SlowScanIT::id).containsExactly("live");
            return records;
        }
    }

    private BsonTimestamp now() {
        return capture.admin("{hello: 1}").getTimestamp("operationTime");
    }

    private static String id(SourceRecord row) {
        return ((Struct) row.key()).getString("id");
    }
}
