package io.headwater.record.layout;

import io.headwater.model.Delta;
import io.headwater.model.value.JsonText;
import io.headwater.model.value.Value;
import io.headwater.model.value.Visitor;
import io.headwater.record.schema.TrustedStruct;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** The {@code changes} of an envelope. A path is a JSON list of names and indexes; typed, it and a value are text. */
public final class ChangesBlock {
    private static final Schema SET = entry("Set", "value", Schema.STRING_SCHEMA);
    private static final Schema TRUNCATED = entry("Truncated", "size", Schema.INT64_SCHEMA);

    static final Schema SCHEMA = SchemaBuilder.struct()
            .name("io.headwater.changes.Changes")
            .field("set", SchemaBuilder.array(SET).build())
            .field("removed", SchemaBuilder.array(Schema.STRING_SCHEMA).build())
            .field("truncated", SchemaBuilder.array(TRUNCATED).build())
            .optional()
            .build();

    private ChangesBlock() {}

    private static Schema entry(String name, String field, Schema schema) {
        return SchemaBuilder.struct()
                .name("io.headwater.changes." + name)
                .field("path", Schema.STRING_SCHEMA)
                .field(field, schema)
                .build();
    }

    static Struct struct(Delta delta, JsonText json) {
        List<Struct> set = new ArrayList<>();
        for (Delta.Assignment assignment : delta.set()) {
            set.add(new TrustedStruct(SET)
                    .put("path", json.text(path(assignment.path())))
                    .put("value", json.text(assignment.value())));
        }
        List<String> removed = new ArrayList<>();
        delta.removed().forEach(path -> removed.add(json.text(path(path))));
        List<Struct> truncated = new ArrayList<>();
        for (Delta.Truncation truncation : delta.truncated()) {
            truncated.add(new TrustedStruct(TRUNCATED)
                    .put("path", json.text(path(truncation.path())))
                    .put("size", (long) truncation.size()));
        }
        return new TrustedStruct(SCHEMA).put("set", set).put("removed", removed).put("truncated", truncated);
    }

    public static void walk(Delta delta, Visitor json) {
        json.beginObject();
        json.field("set");
        json.beginList();
        delta.set().forEach(assignment -> walkEntry(assignment.path(), "value", assignment.value(), json));
        json.endList();
        json.field("removed");
        json.beginList();
        delta.removed().forEach(path -> path(path).walk(json));
        json.endList();
        json.field("truncated");
        json.beginList();
        delta.truncated().forEach(cut -> walkEntry(cut.path(), "size", size -> size.integer(cut.size()), json));
        json.endList();
        json.endObject();
    }

    private static void walkEntry(List<Object> path, String field, Value value, Visitor json) {
        json.beginObject();
        json.field("path");
        path(path).walk(json);
        json.field(field);
        value.walk(json);
        json.endObject();
    }

    private static Value path(List<Object> steps) {
        return json -> {
            json.beginList();
            for (Object step : steps) {
                if (step instanceof Integer index) {
                    json.integer(index);
                } else {
                    json.text(step.toString());
                }
            }
            json.endList();
        };
    }
}
