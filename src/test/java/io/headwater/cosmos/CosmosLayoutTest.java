package io.headwater.cosmos;

import static io.headwater.cosmos.TestContainer.item;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.rig.LocalTask;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** {@code record.layout=official}. What is expected follows the source of Microsoft's connector, which is not run. */
class CosmosLayoutTest {
    private static final String NO_DELETES = "operations=create,update";

    private final TestDatabase database = TestAccount.standIn().newDatabase();
    private final TestContainer items = database.container("items", 1, "/type");
    private final LocalTask.Offsets offsets = new LocalTask.Offsets();

    @AfterEach
    void drop() {
        database.close();
    }

    @Test
    void anItemIsSentAsItIsUnderASchemaOfItsOwn() {
        items.upsert(
                "{'id':'pear','type':'fruit','n':1,'price':2.5,'gone':null,'none':[],'mixed':[1,'a',null,{'b':true}],"
                        + "'boxes':[{'kg':1},{'kg':2}],'huge':123456789012345678901234567890,'pin':'1234','card':'5'}");

        try (LocalTask task = start(NO_DELETES, "fields.exclude=pin,_self", "fields.mask=card")) {
            SourceRecord record = task.rows(1).get(0);
            Struct value = (Struct) record.value();

            assertThat(record.topic()).isEqualTo("items");
            assertThat(record.keySchema()).isEqualTo(Schema.STRING_SCHEMA);
            assertThat(record.key()).isEqualTo("pear");
            assertThat(record.headers()).isEmpty();
            assertThat(value.toString())
                    .startsWith("Struct{id=pear,type=fruit,n=1,price=2.5,none=[],mixed=[1, a, null, {\"b\":true}],"
                            + "boxes=[Struct{kg=1}, Struct{kg=2}],huge=1.2345678901234568E29,card=****,");
            assertThat(value.schema().fields().stream().map(Field::name))
                    .contains("_rid", "_etag", "_attachments", "_ts", "_lsn")
                    .doesNotContain("pin", "_self");
            assertThat(value.schema().name()).matches("inferred_name_\\d+");
            assertThat(value.schema().field("n").schema()).isEqualTo(Schema.INT64_SCHEMA);
            assertThat(value.schema().field("gone").schema()).isEqualTo(Schema.OPTIONAL_STRING_SCHEMA);
            assertThat(value.schema().field("none").schema().valueSchema()).isEqualTo(Schema.OPTIONAL_STRING_SCHEMA);
            assertThat(value.schema().field("boxes").schema().isOptional()).isTrue();
        }
    }

    @Test
    void aSnapshotResumesAfterACrash() {
        IntStream.range(0, 12).forEach(n -> items.upsert("{'id':'i" + n + "','type':'fruit','n':" + n + "}"));
        List<Object> keys = new ArrayList<>();

        for (int run = 0; run < 2; run++) {
            try (LocalTask task = start(NO_DELETES, "cosmos.layout.key=n", "snapshot.chunk.rows=4")) {
                task.rows(6).forEach(record -> keys.add(record.key()));
            }
        }

        assertThat(keys)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, 12).mapToObj(String::valueOf).toList());
    }

    @Test
    void theAllVersionsFeedGivesItsEntries() {
        items.upsert("{'id':'pear','type':'fruit','pin':'secret'}");

        try (LocalTask task = start("cosmos.feed=all-versions", "fields.exclude=pin")) {
            List<SourceRecord> records = new ArrayList<>(task.rows(1));
            items.upsert("{'id':'pear','type':'fruit','pin':'secret','n':2}");
            items.delete(item("{'id':'pear','type':'fruit'}"));
            records.addAll(task.rows(2));

            List<Struct> values =
                    records.stream().map(record -> (Struct) record.value()).toList();
            assertThat(values.stream().map(value -> value.getStruct("metadata").get("operationType")))
                    .containsExactly("create", "replace", "delete");
            assertThat(values.get(1).getStruct("current").get("n")).isEqualTo(2L);
            assertThat(values.get(2).getStruct("metadata").get("id")).isEqualTo("pear");
            assertThat(values.toString()).doesNotContain("secret");
            assertThat(records).extracting(SourceRecord::key).containsOnly("");
        }
    }

    @Test
    void deletesThatTheLayoutCannotShowAreRefused() {
        assertThatThrownBy(this::start).hasMessageContaining("no record for a delete");
        assertThatThrownBy(() -> start(NO_DELETES, "cosmos.delete.when=ttl")).hasMessageContaining("marked item");
    }

    @Test
    void aNameThatConnectRefusesDoesNotBlockTheContainer() {
        items.upsert("{'id':'pear','type':'fruit','':1,'_':2,'box':[{'':3}]}");
        try (LocalTask task = start(NO_DELETES)) {
            assertThat(task.rows(1).get(0).value().toString()).contains("type=fruit,__=1,_=2,box=[Struct{_=3}]");
        }
    }

    private LocalTask start(String... settings) {
        Map<String, String> config = database.config(settings);
        config.putAll(Map.of(
                "name", "shop",
                "topic.prefix", "shop",
                "topic.template", "${table}",
                "record.layout", "official",
                "poll.interval", "50ms"));
        return new LocalTask(new CosmosDbSourceConnector(), config, offsets);
    }
}
