package io.headwater.cosmos;

import static io.headwater.cosmos.TestContainer.item;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.rig.Message;
import io.headwater.rig.Stack;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Cosmos DB's records look like. */
class CosmosRecordsIT {
    @ParameterizedTest
    @ValueSource(strings = {"record.format=typed", Followed.JSON})
    void aRowHasNoSystemPropertiesAndItsBigIntegersAreExact(String format) {
        try (TestDatabase database = TestAccount.best().newDatabase()) {
            TestContainer items = database.container("items", 1, "/type");
            ObjectNode pear = item("{'id':'pear','type':'fruit','price':2.5,'ttl':86400,'code':9007199254740993,"
                    + "'serial':123456789012345678901234567890,'origin':{'_ts':'mine','tags':['a']}}");
            items.upsert(pear);
            try (Followed followed = new Followed(Stack.exactlyOnce(), database, format)) {
                Message row = followed.await(1).get(0);
                items.upsert(pear.deepCopy().put("price", 3.5));
                Message update = followed.await(2).get(1);

                assertThat(List.of(row.op(), update.op())).containsExactly("r", "u");
                assertThat(row.keyJson()).isEqualTo(item("{'partition_key':'fruit','id':'pear'}"));
                assertThat(update.key()).isEqualTo(row.key());
                assertThat(row.after().fieldNames())
                        .toIterable()
                        .doesNotContain("_rid", "_self", "_etag", "_attachments", "_ts", "_lsn");
                assertThat(row.after().get("origin")).isEqualTo(pear.get("origin"));
                assertThat(row.after().valueStream().map(JsonNode::asText))
                        .contains("9007199254740993", "123456789012345678901234567890");
                JsonNode source = update.json().get("source");
                assertThat(source.get("lsn").asLong())
                        .isGreaterThan(row.json().at("/source/lsn").asLong());
                assertThat(source.get("etag").asText()).isNotEmpty();
                assertThat(source.get("ts").asLong() * 1000)
                        .isEqualTo(source.get("ts_ms").asLong())
                        .isGreaterThan(Instant.now().minusSeconds(3600).toEpochMilli());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"record.format=typed", Followed.JSON})
    void itemsAtTheServicesLimitsOfSizeDepthAndKeyArriveWhole(String format) {
        try (TestDatabase database = TestAccount.best().newDatabase()) {
            TestContainer items = database.container("items", 1, "/k");
            ObjectNode deep =
                    item("{'a':".repeat(128) + "'bottom'" + "}".repeat(128)).put("id", "deep");
            ObjectNode large = item("{}")
                    .put("id", "i".repeat(1023))
                    .put("k", "k".repeat(2000))
                    .put("pad", "x".repeat(1_990_000));
            items.upsert(deep);
            items.upsert(large);
            try (Followed followed = new Followed(
                    Stack.exactlyOnce(),
                    database,
                    format,
                    "producer.override.max.request.size=4000000",
                    "topic.creation.default.max.message.bytes=4000000")) {
                List<Message> messages = followed.await(2);

                assertThat(messages.get(0).value()).contains("bottom");
                assertThat(messages.get(1).after().get("pad").asText()).hasSize(1_990_000);
                assertThat(messages.get(1).keyJson().get("id")).isEqualTo(large.get("id"));
            }
        }
    }

    @Test
    void everyShapeOfPartitionKeyHasOneKeyInSnapshotUpdateAndDelete() {
        try (TestDatabase database = TestAccount.withAllVersions().newDatabase()) {
            TestContainer flat = database.container("flat", 1, "/k");
            TestContainer nested = database.container("nested", 1, "/a/b");
            TestContainer levels = database.container("levels", 1, "/tenant", "/user/name");
            record Placed(TestContainer container, String fields, String key) {
                ObjectNode json() {
                    return item(fields).put("id", "x");
                }
            }
            List<Placed> all = List.of(
                    new Placed(flat, "{'k':'1'}", "1"),
                    new Placed(flat, "{'k':1}", "[1]"),
                    new Placed(flat, "{'k':true}", "[true]"),
                    new Placed(flat, "{'k':null}", "[null]"),
                    new Placed(flat, "{}", "[{}]"),
                    new Placed(nested, "{'a':{'b':'水'}}", "水"),
                    new Placed(nested, "{'a':{}}", "[{}]"),
                    new Placed(levels, "{'tenant':'t','user':{'name':'u'}}", "[\"t\",\"u\"]"),
                    new Placed(levels, "{'tenant':'t','user':{'name':null}}", "[\"t\",null]"));
            all.forEach(one -> one.container().upsert(one.json()));
            try (Followed followed = new Followed(Stack.exactlyOnce(), database, "cosmos.feed=all-versions")) {
                followed.await(all.size());
                all.forEach(one -> one.container().upsert(one.json().put("version", 2)));
                all.forEach(one -> one.container().delete(one.json()));
                List<Message> messages = followed.await(all.size() * 4);

                for (Placed one : all) {
                    assertThat(messages.stream()
                                    .filter(message -> message.topic()
                                            .endsWith(one.container().sdk().getId()))
                                    .filter(message -> message.keyJson()
                                            .equals(item("{}")
                                                    .put("partition_key", one.key())
                                                    .put("id", "x")))
                                    .map(Message::op))
                            .as(one.fields())
                            .containsExactly("r", "u", "d", "");
                }
            }
        }
    }

    @Test
    void theAllVersionsFeedGivesCreatesReplacesExpiriesAndOldStatesWhereItHasThem() {
        try (TestDatabase database = TestAccount.standIn().newDatabase()) {
            TestContainer items = database.container("items", 1, "/type");
            items.upsert("{'id':'before the start','type':'fruit'}");
            try (Followed followed = new Followed(
                            Stack.exactlyOnce(), database, "cosmos.feed=all-versions", "start.from=now", Followed.JSON)
                    .awaitStart()) {
                items.upsert("{'id':'a','type':'fruit','version':1}");
                items.upsert("{'id':'a','type':'fruit','version':2,'ttl':1}");
                followed.await(4);
                items.standIn().withPreviousImages();
                items.upsert("{'id':'b','type':'fruit','version':1}");
                items.upsert("{'id':'b','type':'fruit','version':2}");
                items.delete(item("{'id':'b','type':'fruit'}"));
                List<Message> messages = followed.await(8);

                assertThat(messages).extracting(Message::op).containsExactly("c", "u", "d", "", "c", "u", "d", "");
                assertThat(messages.get(1).before().isObject()).isFalse();
                assertThat(messages.get(2).before()).isEqualTo(item("{'id':'a','type':'fruit'}"));
                assertThat(Stream.of(2, 6)
                                .map(i -> messages.get(i)
                                        .json()
                                        .at("/source/ttl_expired")
                                        .asBoolean()))
                        .containsExactly(true, false);
                assertThat(messages.get(5).before()).isEqualTo(item("{'id':'b','type':'fruit','version':1}"));
                assertThat(messages.get(6).before()).isEqualTo(item("{'id':'b','type':'fruit','version':2}"));
            }
        }
    }

    @Test
    void anOldStateThatIsRequiredAndMissingStopsTheTask() {
        try (TestDatabase database = TestAccount.standIn().newDatabase()) {
            TestContainer items = database.container("items", 1, "/id");
            try (Followed followed = new Followed(
                            Stack.exactlyOnce(),
                            database,
                            "cosmos.feed=all-versions",
                            "start.from=now",
                            "on.image.missing=fail")
                    .awaitStart()) {
                items.upsert("{'id':'a','version':1}");
                followed.await(1);
                items.upsert("{'id':'a','version':2}");

                assertThat(followed.connector.awaitFailure()).contains("no old row", "on.image.missing=send");
            }
        }
    }

    @Test
    void aMarkedItemIsADeleteAndNoRow() {
        try (TestDatabase database = TestAccount.best().newDatabase()) {
            TestContainer items = database.container("items", 1, "/id");
            items.upsert("{'id':'gone','deleted':true}");
            items.upsert("{'id':'a','deleted':false}");
            try (Followed followed = new Followed(Stack.exactlyOnce(), database, "cosmos.delete.when=deleted=true")) {
                followed.await(1);
                items.upsert("{'id':'a','deleted':true,'type':'fruit'}");
                followed.await(3);
                items.upsert("{'id':'a'}");
                List<Message> messages = followed.await(4);

                assertThat(messages).extracting(Message::op).containsExactly("r", "d", "", "u");
                assertThat(messages)
                        .extracting(Message::key)
                        .containsOnly(messages.get(0).key());
                assertThat(messages.get(1).before().path("type").asText()).isEqualTo("fruit");
            }
        }
    }
}
