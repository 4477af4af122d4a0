package io.headwater.record.layout;

import io.headwater.model.Delta;
import io.headwater.model.value.JsonText;
import io.headwater.model.value.Tree;
import io.headwater.model.value.Value;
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

    public static Value json(Delta delta) {
        return Tree.object(
                "set",
                Tree.list(delta.set(), entry -> Tree.object("path", path(entry.path()), "value", entry.value())),
                "removed",
                Tree.list(delta.removed(), ChangesBlock::path),
                "truncated",
                Tree.list(delta.truncated(), cut -> Tree.object("path", path(cut.path()), "size", (long) cut.size())));
    }

    private static Value path(List<Object> steps) {
        return Tree.list(steps, step -> step instanceof Integer index ? (Object) index.longValue() : step.toString());
    }
}
