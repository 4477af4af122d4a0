package io.headwater.mongodb;

import static io.headwater.mongodb.Capture.bson;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.config.Start;
import io.headwater.connect.validation.ConnectorConfigs;
import io.headwater.model.SourceException;
import io.headwater.mongodb.position.MongoPosition;
import io.headwater.mongodb.position.ResumeToken;
import io.headwater.rig.MongoDeployment;
import io.headwater.rig.TestCertificates;
import io.headwater.rig.Wait;
import io.headwater.spi.Database;
import io.headwater.spi.Feed;
import io.headwater.spi.Meters;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An idle position is only a time, which any server accepts. The connector needs no grant to see that it is lost. */
@Tag("slow")
class RestoredServerIT {
    @Test
    void anIdlePositionIsLostOnANewerServerAndOnOneThatLacksItsLastChange() {
        try (Capture older = new Capture()) {
            Map<String, String> onOlder = older.config();
            String beforeAnyChange = idleAfter(onOlder, now(onOlder));

            try (MongoDeployment server = MongoDeployment.own().secured().replicaSet(1);
                    Capture newer = new Capture(server)) {
                newer.admin(
                        "{createUser: 'reader', pwd: 'hunter2', roles: [{role: 'read', db: '" + older.name + "'}]}");
                Map<String, String> onNewer = older.config(
                        "mongodb.uri",
                        server.uri().replaceFirst("//.*@", "//reader:hunter2@"),
                        "mongodb.tls.ca.file",
                        TestCertificates.certificatePem().toString());
                assertLost(onNewer, beforeAnyChange, "set up after it");

                String start = now(onNewer);
                server.client().getDatabase(older.name).runCommand(bson("{insert: 'orders', documents: [{}]}"));
                String afterAChange = idleAfter(onNewer, idleAfter(onNewer, start));
                // Like a backup with its oplog, this server has entries from before the change, and not the change.
                assertLost(onOlder, afterAChange, "not in the oplog");
            }
        }
    }

    private static void assertLost(Map<String, String> config, String position, String cause) {
        assertThatThrownBy(() -> idleAfter(config, position))
                .matches(e -> e instanceof SourceException lost && lost.kind() == SourceException.Kind.POSITION_LOST)
                .hasMessageContaining(cause);
    }

    private static String now(Map<String, String> config) {
        try (Database database = connect(config)) {
            return database.open("stream-1-of-1").start(new Start.Now()).text();
        }
    }

    private static String idleAfter(Map<String, String> config, String position) {
        MongoPosition from = MongoPosition.parse(position);
        try (Database database = connect(config);
                Feed feed = database.open("stream-1-of-1").openFeed(position)) {
            return Wait.forThis("an idle position")
                    .until(
                            () -> MongoPosition.parse(feed.poll(1 << 20).end().text()),
                            end -> !ResumeToken.isOfEvent(end.data())
                                    && end.time().getTime() > from.time().getTime() + 2)
                    .text();
        }
    }

    private static Database connect(Map<String, String> config) {
        return new MongoType().connect(ConnectorConfigs.parse(new MongoType(), config), Meters.NONE);
    }
}
